"""What follows from the options' declarations: signatures, docstrings, types and the reference."""

import inspect
import re
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest

import divgraph
import divgraph_loaders
from divgraph.rank.options import RankOptions, SnapshotOptions, SnapshotRankOptions
from divgraph.rank.snapshot import Snapshot
from divgraph.topics.client import Topics

ROOT = Path(__file__).parents[1]
CALLS = [
    *(divgraph.select, divgraph.gender, divgraph.connect, Snapshot.rank),
    *(getattr(divgraph.DivGraph, name) for name in ("rank", "rank_many", "compare", "snapshot")),
    *(divgraph.DivGraph.embed, Topics.fit, Topics.predict, Topics.write, Topics.evaluate),
    *(divgraph_loaders.load, divgraph_loaders.read),
]
MISTAKES = {
    "divgraph.selcet([1.0])": 'no attribute "selcet"',
    "divgraph.select([1.0], diversty=1)": 'Unexpected keyword argument "diversty"',
    'dg.rank(method="gendr")': 'Argument "method"',
    'dg.topics.fit("m", lable="A")': 'Unexpected keyword argument "lable"',
    'dg.rank_many([], lable="A")': 'Unexpected keyword argument "lable"',
    'dg.compare(write="a")': 'Unexpected keyword argument "write"',
    'dg.snapshot(label="A").rank(where="true")': 'Unexpected keyword argument "where"',
    'divgraph.AsyncDivGraph(anything).rank(k="3")': 'Argument "k"',
    'divgraph_loaders.read("edgs")': "Argument 1",
}


def test_the_generated_files_are_current():
    pytest.importorskip("ruff")
    from scripts.generate import files

    stale = [path.name for path, text in files().items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m scripts.generate"


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_a_docstring_tells_each_parameter_and_the_result_errors_and_an_example(call):
    text = inspect.getdoc(call)
    for name in inspect.signature(call).parameters.keys() - {"self"}:
        assert re.search(rf"^    \**{name}: ", text, re.MULTILINE), name
    assert re.search("^Returns:.*^Raises:.*^Example:.*>>>", text, re.MULTILINE | re.DOTALL)


def test_an_operation_takes_only_the_part_of_a_group_that_it_lists():
    assert SnapshotRankOptions.checked({"pool": 3, "maxPerGroup": 1}) == {
        "pool": 3,
        "max_per_group": 1,
    }
    with pytest.raises(divgraph.InputError, match="no option 'pool'"):
        SnapshotOptions.of({"label": "A", "through": "R", "pool": 3})


def test_options_can_be_made_again_from_what_they_were_given():
    options = RankOptions.of({"seeds": iter("ab"), "through": "R", "relevance": "given", "w": 3})
    assert RankOptions.of(options.given()) == options
    assert options.stored() == {
        "k": 10,
        "through": ("R",),
        "offset": 0,
        "relevance": "given",
        "w": 3.0,
    }


@pytest.mark.slow
def test_mypy_accepts_the_manuals_examples_and_rejects_mistakes(tmp_path):
    pytest.importorskip("mypy")
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        code = ""
        for block in reversed(blocks):  # Nested: each sees earlier names and may reuse them.
            code = f"def example() -> None:\n{indent(block + code, '    ')}"
        (tmp_path / f"page_{page.stem}.py").write_text(code, "utf-8")
    opening = ["import divgraph, divgraph_loaders, typing", "dg = divgraph.connect()"]
    opening.append("anything: typing.Any = None")
    (tmp_path / "mistakes.py").write_text("\n".join([*opening, *MISTAKES]))
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--ignore-missing-imports", "."],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    errors = re.findall(r"^(\w+)\.py:(\d+): error: (.*)", done.stdout, re.MULTILINE)
    assert [each for each in errors if each[0] != "mistakes"] == []
    for line, expected in enumerate(MISTAKES.values(), start=len(opening) + 1):
        assert any(int(at) == line and expected in text for _, at, text in errors), done.stdout
