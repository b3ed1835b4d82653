"""Bad input gets an error that names the cause, and nothing is written."""

import math

import pytest

from divgraph import InputError
from divgraph.store import adjacency, candidates

LINKED = {"label": "N", "score": "score", "relationship": "R"}
QUERY = "MATCH (n:N) RETURN n AS node, n.score AS score"

CASES = {
    "There is no option 'relationshp'. The nearest is 'relationship'": {"relationshp": "R"},
    "There is no label 'n'. The nearest is 'N'": {"label": "n"},
    "There is no relationship type 'r'. The nearest is 'R'": {"relationship": "r"},
    "There is no relationship type 'ACTED'": {"relationship": ["R", "ACTED"]},
    "There is no relationship type 'ACTED_ON'": {"relationship": None, "through": "ACTED_ON>"},
    "There is no property 'scoer'. The nearest is 'score'": {"score": "scoer"},
    "There is no property 'wieght'. The nearest is 'weight'": {"weight": "wieght"},
    "There is no property 'vektor'": {"relationship": None, "embedding": "vektor"},
    "There is no property 'gruop'": {"group": "gruop", "max_per_group": 1},
    "There is no property 'scorre'": {"where": "node.scorre > 0"},
    "There is no property 'ID'. The nearest is 'id'": {"key": "ID", "exclude": ["a"]},
    "There is no label 'Flim'": {"score": None, "query": "MATCH (node:Flim) RETURN node"},
    "There is no fulltext index 'txt'": {"score": None, "search": "a", "index": "txt"},
    "There is no method 'gendr'. The nearest is 'gender'": {"method": "gendr"},
    "joins two 'N' nodes.*through": {"relationship": "ACTED_IN"},
    r"\(partial\) of node .*'b'.* is missing": {"score": "partial"},
    r"\(endless\) of node .*'a'.* is inf": {"score": "endless"},
    r"\(id\) of node .*'a'.* is 'a'": {"score": "id"},
    r"\(flag\) of node .*'a'.* is True": {"score": "flag"},
    r"score of node .*'a'.* is negative": {"score": "negative"},
    r"weight: weight must be .* is -1 between .*'b'.*'c'": {"weight": "weight"},
    r"weight: score must be .* is missing": {"weight": "score"},
    r"the ragged of node .*'b'.* has 1 values": {"relationship": None, "embedding": "ragged"},
    r"the id of node .*'a'.* must be a list": {"relationship": None, "embedding": "id"},
    "Method 'top' would ignore diversity": {"method": "top", "diversity": 0.5},
    "direction has no effect": {"direction": "out"},
    "weight needs relationship": {"relationship": None, "through": "R", "weight": "weight"},
    "group needs (max_per_group|maxPerGroup)": {"group": "id"},
    "(max_per_group|maxPerGroup) needs group": {"score": None, "query": QUERY, "max_per_group": 1},
    "Give query or seeds, not both": {"query": QUERY, "seeds": ["a"]},
    "score would be ignored": {"query": QUERY},
    "Name the candidates with label": {"label": None},
    "The candidates have no scores": {"score": None, "relationship": None},
    "k must be a whole number of 0 or more, not -1": {"k": -1},
    "diversity must be a number from 0 to 1, not 1.5": {"diversity": 1.5},
    "query must only read": {"query": "CREATE (node:N) RETURN node"},
    "where must only read": {"where": "true) CREATE (:N) WITH node WHERE (true"},
    "query must return a column named node, but it returns n": {"query": "MATCH (n) RETURN n"},
    "its row 1 holds none": {"query": "MATCH ()-[node]->() RETURN node"},
    "its row 2 holds none": {"query": "MATCH (n:N) UNWIND [n, null] AS node RETURN node"},
    "Invalid input": {"query": "MTCH (node) RETURN node"},
    "exclude: no node has the element id 'a'.*label and key": {"exclude": ["a"]},
    "exclude: no 'N' node has the id 'zz'": {"key": "id", "exclude": ["zz"]},
    "several 'N' nodes have the negative -1": {"key": "negative", "exclude": [-1]},
    "There is no candidates key 'scor'": {"key": "id", "candidates": [{"node": "a", "scor": 1}]},
    r"weight of .*'a'.* is -2": {"score": None, "key": "id", "seeds": {"a": -2}},
}


@pytest.fixture
def small(graph):
    odd = {"endless": math.inf, "flag": True, "negative": -1}
    graph({"film": {}}, label="Film")
    graph(
        {
            "a": {"score": 3, "partial": 1, "ragged": [1, 2], **odd},
            "b": {"score": 2, "ragged": [1], **odd},
            "c": {"score": 1, "ragged": [1, 2], **odd},
        },
        [("a", "b", 1), ("b", "c", -1)],
    )
    graph({}, [("a", "film"), ("b", "film")], type="ACTED_IN")


def options_for(message):
    return {name: value for name, value in (LINKED | CASES[message]).items() if value is not None}


def test_each_interface_names_the_cause(rank, small, subtests):
    for message in list(CASES)[1:]:  # The command line's own parser refuses an unknown flag.
        with subtests.test(message), pytest.raises(InputError, match=message):
            rank(**options_for(message))


def test_nothing_is_written(dg, small, cypher, subtests):
    kept = dg.rank(**LINKED, write="kept")
    for message in CASES:
        with subtests.test(message), pytest.raises(InputError, match=message):
            dg.rank(**options_for(message), write="kept")
    assert dg.rankings.get("kept") == kept
    assert cypher("MATCH (n) RETURN count(n) AS nodes") == [{"nodes": 5}]


@pytest.mark.parametrize("options", [LINKED, {"query": QUERY}], ids=["label", "query"])
def test_too_many_candidates_are_refused(dg, small, monkeypatch, options):
    monkeypatch.setattr(candidates, "MAX_CANDIDATES", 2)
    with pytest.raises(InputError, match="more than 2 candidates"):
        dg.rank(**options)


def test_too_many_relationships_are_refused_before_they_are_read(dg, small, monkeypatch):
    monkeypatch.setattr(adjacency, "MAX_RELATIONSHIPS", 1)
    monkeypatch.setattr(adjacency, "FEW", 2)
    monkeypatch.setattr(adjacency, "pages", None)
    with pytest.raises(InputError, match="more than 1 relationships"):
        dg.rank(**LINKED)


ODD_NAMES = ["two words", "back`tick", r"\u0060) DETACH DELETE node //", "终点", 'it\'s "so"\\']


@pytest.mark.parametrize("name", ODD_NAMES)
def test_odd_names_stay_text(rank, cypher, name):
    from divgraph.store.names import quoted

    odd = quoted(name)
    cypher(
        f"CREATE (:{odd} {{id: 'a', {odd}: 3}})"
        f"-[:{odd} {{{odd}: 1}}]->(:{odd} {{id: 'b', {odd}: 2}})"
    )
    assert cypher("MATCH (n)-[r]->() RETURN labels(n)[0] AS label, type(r) AS type") == [
        {"label": name, "type": name}
    ]
    options = {"label": name, "score": name, "key": name}
    assert rank(**options, relationship=name, weight=name) == ["a", "b"]
    assert rank(**options, through=name, group=name, max_per_group=1, exclude=[3]) == ["b"]


@pytest.mark.parametrize("text", ['cat AND ( " ~', "cat NOT", "cat: [a TO", "OR cat*", r"cat \ /"])
def test_search_text_is_plain_words(rank, graph, cypher, text):
    graph({"a": {"text": "cat"}, "b": {"text": "catalogue"}})
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
    cypher("CALL db.awaitIndexes()")
    assert rank(search=text, index="words") == ["a"]
    assert rank(search=" ", index="words") == []
