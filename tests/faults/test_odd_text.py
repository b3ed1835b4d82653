"""Text that looks like Cypher, markup, a terminal command or a formula stays text."""

import csv
import html
import io
import json
import re

import pytest

from divgraph import InputError
from tests.faults.support import command

PRINTABLE = [
    'it\'s "so"',
    "a`b\\u0060c",
    "[bold]b[/] [/x] :smile:",
    "<img src=x>&amp;",
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "{0} %s $x",
]
STEERING = ["\x1b[2Jwiped", "\x1b]0;title\x07", "\x9b31mred", "a\rb\x08"]
TEXTS = PRINTABLE + STEERING
STEERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
ALL = {"label": "N", "score": "score", "k": len(TEXTS)}


@pytest.fixture
def run(cypher, connection):
    """Run commands side by side on a node for each text, and give what each wrote."""
    cypher(
        "UNWIND range(0, size($texts) - 1) AS i "
        "CREATE (:N {score: 100 - i, name: $texts[i], `=key\x1b[0m`: [$texts[i]]})",
        texts=TEXTS,
    )

    def run(*commands):
        flags = [f"--{name}={value}" for name, value in ALL.items()]
        processes = [command(connection.environment(), "rank", *flags, *each) for each in commands]
        for process in processes:
            process.stdout.reconfigure(newline="")
        return [(process.stdout.read(), process.communicate()[1]) for process in processes]

    return run


def test_in_each_output_of_the_command(run, dg):
    name = "".join(TEXTS)
    (table, link), (sheet, _), (as_json, _) = run(
        [f"--write={name}"], ["--format=csv"], ["--format=json"]
    )
    assert dg.rankings.list() == [name]
    assert all(text in table for text in PRINTABLE)
    assert not STEERS.search(table + link + as_json)
    assert [pick["properties"]["name"] for pick in json.loads(as_json)["picks"]] == TEXTS

    header, *rows = csv.reader(io.StringIO(sheet, newline=""))
    assert not [cell for row in (header, *rows) for cell in row if cell.startswith((*"=+-@",))]
    assert [row[header.index("name")].removeprefix("'") for row in rows] == TEXTS


def test_in_the_command_s_errors(run):
    text = PRINTABLE[2] + "".join(STEERING)
    mistakes = [f"--where=node.score {text}"], [f"--through={text}"], [f"--embedding=name{text}"]
    for output, errors in run(*mistakes):
        assert (output, errors[:7]) == ("", "Error: ")
        assert PRINTABLE[2] in errors
        assert not STEERS.search(errors)


def test_in_python_s_errors_and_reprs(run, dg):
    ranking = dg.rank(**ALL)
    assert all(text in repr(ranking) for text in PRINTABLE)
    assert all(html.escape(text) in ranking._repr_html_() for text in PRINTABLE)
    assert not STEERS.search(repr(ranking))
    for text in TEXTS:
        for mistake in (
            {"label": text},
            {"score": text},
            {"relationship": text},
            {"method": text},
            {"key": "name", "exclude": [f"{text}?"]},
            {"embedding": "name", "where": "node.name = $text", "parameters": {"text": text}},
        ):
            with pytest.raises(InputError) as raised:
                dg.rank(**ALL | mistake)
            assert not STEERS.search(str(raised.value))
            assert "refused the query" not in str(raised.value)
