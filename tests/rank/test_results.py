"""What picks carry, and what `explain` says of them."""

import json

import numpy as np
import pytest
from neo4j.time import Date

from divgraph import InputError
from tests.core import oracles

SCORED = {"label": "N", "key": "id", "score": "score", "relationship": "R"}


def test_a_pick_names_what_it_replaces(dg, cypher, cli, graph):
    ids = graph({"a": 10, "b": 9.5, "c": 9, "d": 8.5, "e": 1}, ["ab", "ac", "bc", "de"])
    expected = [[ids["b"], ids["c"]], []]
    assert [[*pick.replaces] for pick in dg.rank(**SCORED, k=2, explain=True)] == expected
    rows = cypher("CALL divgraph.rank.stream($config)", config={**SCORED, "k": 2, "explain": True})
    assert [[node.element_id for node in row["replaces"]] for row in rows] == expected
    assert [(row["via"], row["properties"]) for row in rows] == [(None, None)] * 2
    flags = "--label N --score score --relationship R --k 2 --explain --format json"
    printed = json.loads(cli("rank", *flags.split()).stdout)
    assert [pick["replaces"] for pick in printed["picks"]] == expected


def test_via_is_the_seed_that_gives_a_pick_the_most_score(dg, cypher, graph):
    random = np.random.default_rng(0)
    links = [*((i, (i + 1) % 30) for i in range(30)), *random.integers(30, size=(12, 2)).tolist()]
    ids = graph(dict.fromkeys(range(30), 1), links)
    A = np.zeros((30, 30))
    np.add.at(A, tuple(np.transpose(links)), 1)
    A, seeds = (A + A.T) * (1 - np.eye(30)), {0: 1, 9: 3, 20: 2}
    given = [weight * oracles.pagerank(A, np.eye(30)[seed]) for seed, weight in seeds.items()]
    expected = {id: ids[[*seeds][place]] for id, place in enumerate(np.argmax(given, axis=0))}
    network = {"label": "N", "key": "id", "relationship": "R"}
    near = {
        "seeds": [{"node": id, "weight": w} for id, w in seeds.items()],
        "k": 27,
        "explain": True,
    }
    for ranking in dg.rank(**network, **near), dg.snapshot(**network).rank(**near):
        found = {pick.properties["id"]: pick.via for pick in ranking}
        assert found == {id: expected[id] for id in expected.keys() - seeds}
    rows = cypher("CALL divgraph.rank.stream($config)", config=network | near)
    assert {row["node"]["id"]: row["via"].element_id for row in rows} == found
    assert {pick.via for pick in dg.rank(**network, seeds=[9], explain=True)} == {ids[9]}
    assert {pick.via for pick in dg.rank(**network, seeds=[9])} == {None}


@pytest.fixture
def indexed(graph, cypher):
    values = {"score": 1, "v": [1.0, 2.0], "years": [1999, 2003], "day": Date(2020, 1, 2), "via": 1}
    graph({"a": values, "b": {"score": 0}}, ["ab"])
    graph({"other": values}, label="Other")
    cypher("CREATE VECTOR INDEX vectors FOR (n:N) ON n.v")
    return {"id": "a", **values}


def test_picks_carry_all_but_indexed_vectors(dg, indexed):
    expected = {name: value for name, value in indexed.items() if name != "v"}
    assert dg.rank(**SCORED, write="list")[0].properties == expected
    assert dg.rankings.get("list")[0].properties == expected
    [row] = dg.rank(label="Other", score="score").to_dicts()
    assert (row["v"], row["via"]) == ([1.0, 2.0], 1)


def test_properties_chooses_what_picks_carry(dg, cypher, indexed):
    names = ["day", "v", "id"]
    expected = [{name: indexed[name] for name in names}, {"id": "b"}]
    snapshot = dg.snapshot(**SCORED, properties=["v", "day", "years"])
    for ranking in (
        dg.rank(**SCORED, properties=names, write="list"),
        dg.rankings.get("list"),
        snapshot.rank(properties=names),
    ):
        assert [[*pick.properties.items()] for pick in ranking] == [[*e.items()] for e in expected]
    rows = cypher("CALL divgraph.rank.stream($config)", config={**SCORED, "properties": names})
    assert [row["properties"] for row in rows] == expected
    assert snapshot.rank(properties=[], write="bare")[0].properties == {}
    assert dg.rankings.get("bare")[0].properties == dg.rank(**SCORED, properties=[])[0].properties


def test_a_property_that_does_not_exist_is_named(rank, indexed):
    with pytest.raises(InputError, match=r"no property 'yeers'\. The nearest is 'years'"):
        rank(**SCORED, properties=["id", "yeers"])


def test_a_short_list_says_why_and_stores_it(dg, cypher, graph):
    graph({id: {"score": 1, "kind": "x"} for id in "abc"}, ["ab"])
    assert dg.rank(**SCORED, k=3).metrics.short is None
    dg.rank(**SCORED, pool=2, write="list")
    assert dg.rankings.get("list").metrics.short == "too few candidates (2); pool admits no more"
    config = {**SCORED, "group": "kind", "maxPerGroup": 1}
    [row] = cypher("CALL divgraph.rank.stats($config)", config=config)
    assert row["metrics"]["short"] == "max_per_group rules out the other candidates (2)"
