"""Errors that help, and results that other programs can read."""

import json
import math

import numpy as np
import pytest
from neo4j.spatial import WGS84Point
from neo4j.time import Date, DateTime, Duration

from divgraph import DivGraphError, InputError
from divgraph.base.spelling import nearest
from tests.procedures import refused

LINKED = {"label": "N", "score": "score", "relationship": "R"}


@pytest.fixture
def nodes(graph):
    return graph({1: {"score": 3, "year": 2001}, 2: 2, 3: 1}, [(1, 2), (2, 3)])


@pytest.mark.parametrize(
    ("typed", "known", "suggestion"),
    [
        *(("include", name, None) for name in ("exclude", "index")),
        ("limit", "diversity", None),
        ("filter", "write", None),
        ("Film", "TopicModel", None),
        ("n", "m", None),
        ("Flim", "Film", "Film"),
        ("films", "Film", "Film"),
        ("acted_in", "ACTED_IN", "ACTED_IN"),
        ("thru", "through", "through"),
    ],
)
def test_only_a_near_spelling_is_offered(typed, known, suggestion):
    assert nearest(typed, [known]) == suggestion


HINTS = {
    "limit": r"Use (--)?k\.",
    "topK": r"Use (--)?k\.",
    "filter": r"Use (--)?where\.",
    "lambda": r"Use (--)?diversity, which runs the other way",
    "fetch_k": r"Use (--)?pool\.",
    "include": r"Valid: (--)?blend, (--)?candidates, ",
}


def test_an_unknown_option_points_to_ours(dg, cypher, cli, nodes):
    for name, hint in HINTS.items():
        with pytest.raises(InputError, match=f"no option '{name}'. {hint}"):
            dg.rank(**LINKED, **{name: 1})
        with refused(f"no option '{name}'. {hint}"):
            cypher("CALL divgraph.rank.stream($config)", config=LINKED | {name: 1})
    assert "Use --pool." in cli("rank", "--fetch-k=1", check=False).stderr
    assert "Valid: --blend, --candidates" in cli("rank", "--include=1", check=False).stderr


def test_an_unknown_name_lists_the_user_s_own(rank, dg, nodes):
    dg.rank(**LINKED, write="list")
    with pytest.raises(InputError, match=r"no label 'Film'\. Valid: N\."):
        rank(**LINKED | {"label": "Film"})


@pytest.mark.parametrize("where", ["n.year > 2000", "year > 2000", "WHERE node.year > 2000"])
def test_a_where_that_lacks_node_is_told_so(rank, nodes, where):
    for source in (LINKED, {"query": "MATCH (node:N) RETURN node", "score": "score"}):
        with pytest.raises(InputError, match="where must be a predicate on node") as raised:
            rank(**source, where=where)
        assert "coalesce" not in str(raised.value)
        assert "offset" not in str(raised.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "node.id IN $ids", "parameters": {"ids": {1, 2}}}, "cannot go to Neo4j.*set"),
        ({"where": "node.id = $id", "parameters": {"id": 2**70}}, "cannot go to Neo4j"),
        ({"where": "node.id = $id", "parameters": {"id": "\ud83d"}}, "cannot go to Neo4j"),
        ({"key": "id", "exclude": ["\ud83d"]}, "cannot go to Neo4j"),
        ({"key": "id", "exclude": [10**5000]}, "exclude takes nodes.*5,000 digits"),
        ({"key": "id", "exclude": [[10**5000]]}, "exclude takes nodes.*5,000 digits"),
        ({"exclude": np.array("a")}, "exclude must be a list"),
        ({"label": "\ud83d"}, "label holds .* half a character"),
        ({"relationship": ["R", "\ud83d"]}, "relationship holds .* half a character"),
        ({"write": "\ud83d"}, "write holds .* half a character"),
        ({"k": 10**400}, "k must be a whole number.*400 digits"),
        ({"diversity": 10**400}, "diversity must be a number"),
        ({"group": "id", "max_per_group": 1, "maxPerGroup": 2}, "are one option"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_odd_python_values_are_bad_input(dg, nodes, options, message):
    with pytest.raises(InputError, match=message):
        dg.rank(**LINKED | options)
    assert len(dg.rank(**LINKED, k=10**30, offset=0, pool=10**30)) == 3


def test_text_finds_an_integer_key(dg, cli, cypher, graph, nodes):
    def found(*flags):
        network = "--label=N", "--key=id", "--relationship=R", "--format=json"
        picks = json.loads(cli("rank", *network, *flags).stdout)["picks"]
        return [pick["properties"]["id"] for pick in picks]

    assert found("--seeds=1") == [2, 3]
    assert found('--seeds={"1": 2}', "--exclude=3", "--write=list", "--owner=1") == [2]
    graph({2**63 - 1: 0, 5: 0}, [(2**63 - 1, 5)])
    assert found(f"--seeds={2**63 - 1}") == [5]
    graph({"1": 0, "text's": 0}, [("1", "text's")])
    assert found("--seeds=1") == ["text's"]


def test_a_request_overrides_a_common_option_in_either_spelling(dg, nodes):
    capped = {"query": "MATCH (node:N) RETURN node, 1 AS score, 1 AS group", "max_per_group": 1}
    assert [*map(len, dg.rank_many([{}, {"maxPerGroup": 2}], **capped))] == [1, 2]
    with pytest.raises(InputError, match="requests must be a list"):
        dg.rank_many(None, **capped)


def test_many_lists_say_which_request_failed_and_what_is_stored(dg, nodes):
    common = {"label": "N", "key": "id", "relationship": "R"}
    requests = [{"seeds": [1], "write": f"list {number}"} for number in range(1, 301)]
    requests[44] = {"seeds": [9], "write": "list 45"}
    with pytest.raises(
        DivGraphError, match=r"Request 45: seeds: no 'N' node has the id 9"
    ) as raised:
        dg.rank_many(requests, **common)
    assert not isinstance(raised.value, InputError)
    last = len(dg.rankings.list()) + 20
    assert f"requests 1 to 40 and 61 to {last} are stored" in str(raised.value)
    stored = [*range(1, 41), *range(61, last + 1)]
    assert dg.rankings.list() == sorted(f"list {number}" for number in stored)
    with pytest.raises(InputError, match="Request 2: Neo4j refused the query"):
        dg.rank_many([{}, {"where": "1 / 0 = 1"}], **LINKED)


def test_every_value_comes_out_as_json(dg, cli, cypher, graph):
    from divgraph.graphrag import DiverseRetriever as GraphRagRetriever
    from divgraph.langchain import DiverseRetriever

    values = {
        "day": (Date(2020, 6, 1), "2020-06-01"),
        "times": ([DateTime(2020, 6, 1, 12)], ["2020-06-01T12:00:00.000000000"]),
        "span": (Duration(days=1), "P1D"),
        "place": (WGS84Point((1, 2)), {"srid": 4326, "x": 1.0, "y": 2.0}),
        "nan": (math.nan, None),
        "endless": ([1.5, math.inf], [1.5, None]),
        "bytes": (b"\x00\xff", [0, 255]),
    }
    graph({1: {"text": "cat"} | {name: value for name, (value, _) in values.items()}}, [(1, 1)])
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
    cypher("CALL db.awaitIndexes()")
    search = "rank", "--search=cat", "--index=words"
    chain = DiverseRetriever(graph=dg, index_name="words", search_kwargs={"through": "R"})
    rag = GraphRagRetriever(dg.driver, "words", through="R")

    def read(text):
        return json.loads(text, parse_constant=pytest.fail)

    for row in (
        read(json.dumps(dg.rank(search="cat", index="words").to_dicts()))[0],
        read(cli(*search, "--format=json").stdout)["picks"][0]["properties"],
        read(chain.invoke("cat")[0].model_dump_json())["metadata"],
        read(rag.search(query_text="cat").model_dump_json())["items"][0]["metadata"],
    ):
        assert {name: row[name] for name in values} == {n: v for n, (_, v) in values.items()}
    assert "P1D" in cli(*search, "--format=csv").stdout
