"""The demo's figures and Browser's links, on a small graph."""

import re
from urllib.parse import unquote

import pytest
from rich.console import Console

from divgraph.cli.browser import ranking_link
from divgraph.cli.demo import question as demo
from tests.films import create_films

NAMES = [
    'it\'s "quoted"',
    "back\\slash\\",
    "\\u0022}) DETACH DELETE path //",
    '\\\\u0022 \\u005C" \\u0027 \\u',
    "R&D #1; 100% + %22 ?arg=x",
    "two\nlines\u2028日本語 🎬",
]


@pytest.fixture
def casts(cypher, dg):
    create_films(cypher)
    return demo.cast(dg, demo.TOP, "top"), demo.cast(dg, demo.DIVERSE, "gender")


def test_what_each_list_covers(casts):
    top, diverse = casts
    assert top.roles[:2] == [("Actor A10", 12, 12), ("Actor A11", 12, 0)]
    assert (top.films, top.countries, top.linked_pairs, top.score_kept) == (12, 1, 45, 1)
    assert (diverse.films, diverse.countries) == (34, 4)
    assert diverse.linked_pairs < 15

    console = Console(width=80)
    with console.capture() as printed:
        console.print(demo.side_by_side(top, diverse))
    assert re.search(r"12 films +34 films", printed.get())


def test_the_picture_has_both_lists_and_only_films_that_three_share(casts, cypher):
    rows = cypher(demo.PICTURE)
    drawn = {(row["list"]["name"], row["actor"]["name"]) for row in rows}
    assert drawn == {
        (name, role.name)
        for name, cast in zip((demo.TOP, demo.DIVERSE), casts, strict=True)
        for role in cast.roles
    }
    shared = {row["shared"]["title"] for row in rows if row["shared"]}
    assert "Star Saga A 1" in shared
    assert not any(title.startswith("Spin-off") for title in shared)


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text_in_a_link(name, cypher, dg, connection):
    cypher("CREATE (:Actor {score: 1})")
    for each in (name, "another"):
        dg.rank(label="Actor", score="score", write=each)
    link = ranking_link(connection, name)
    # Browser decodes the whole link first, and only then looks for the query.
    [query] = re.findall(r"[?&]arg=([^&#]*)", unquote(link.replace("+", " ")))
    assert [row["path"].start_node["name"] for row in cypher(query)] == [name]
    assert connection.password not in link
