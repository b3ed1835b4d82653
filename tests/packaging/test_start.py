"""The command starts quickly, and on any system."""

import re

import pytest

from tests.faults.support import command

HEAVY = {"neo4j", "numba", "numpy", "pandas", "scipy", "sklearn", "matplotlib", "onnxruntime"}


@pytest.mark.parametrize("words", [[], ["rank"], ["embed"], ["topics", "fit"]], ids=str)
def test_help_imports_no_numeric_library(words):
    output, log = command({"PYTHONPROFILEIMPORTTIME": "1"}, *words, "--help").communicate()
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "Usage" in output
    assert "divgraph" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("format", ["table", "csv"])
def test_output_is_utf_8_where_the_system_s_encoding_is_not(connection, cypher, format):
    """As in a pipe on Windows."""
    cypher("CREATE (:N {score: 1, name: '東京'})")
    variables = connection.environment() | {"PYTHONIOENCODING": "cp1252"}
    process = command(variables, "rank", "--label=N", "--score=score", f"--format={format}")
    output, errors = process.communicate()
    assert "東京" in output, errors
