"""Loads beside a user's graph whose ids are numbers, or whose names are divgraph's own."""

import pandas as pd
import pytest

from divgraph import DivGraphError, InputError
from divgraph_loaders import is_loaded, load
from tests.topics.library import create_library

LINKS = "MATCH (a)-[:LINKS_TO]->(b) RETURN [a.id, b.id] AS link ORDER BY link"
EVERYTHING = """
    MATCH (node) RETURN properties(node), COUNT { (node)--() } ORDER BY elementId(node)"""


def edges(*pairs):
    return pd.DataFrame(map(list, pairs), columns=["source", "target"])


def links(cypher):
    return [row["link"] for row in cypher(LINKS)]


@pytest.mark.parametrize("indexed", [False, True])
def test_nodes_whose_ids_are_numbers_get_the_links(driver, cypher, indexed):
    cypher("UNWIND [1, 2.0, -0.5] AS id CREATE (:Node {id: id})")
    if indexed:
        cypher("CREATE INDEX FOR (node:Node) ON (node.id)")
    given = edges("12", "23", ["2", "-0.5"], ["3", "04"], "3x")
    with pytest.raises(InputError, match=r"3 of these ids from another source.* Node 1\."):
        load(driver, "edges", given)
    assert load(driver, "edges", given, merge=True).new == 3 + 5
    assert links(cypher) == [[1, 2], [2, -0.5], [2, 3], [3, "04"], [3, "x"]]
    assert load(driver, "edges", given, merge=True).new == load(driver, "edges", given).new == 0


def test_the_command_merges_into_numbers(cypher, cli, file):
    cypher("CREATE (:Node {id: 1}), (:Node {id: 2})")
    cli("load", "edges", file("1 2\n"), "--merge")
    assert links(cypher) == [[1, 2]]


def test_other_formats_merge_into_numbers(driver, cypher):
    cypher("CREATE CONSTRAINT FOR (paper:Paper) REQUIRE paper.title IS UNIQUE")
    cypher("CREATE (:Paper {id: 1, title: 'A'}), (:Paper {id: 2}), (:Document {id: 5})")
    cypher("CREATE (:Topic {taxonomy: 'default', id: 10})")
    papers = pd.DataFrame({"id": [1, 2], "title": ["A", "B"], "references": ["2", None]})
    load(driver, "papers", papers, merge=True)
    load(driver, "taxonomy", pd.DataFrame({"topic": [11], "parent": [10]}), merge=True)
    load(driver, "documents", pd.DataFrame({"id": [5], "text": ["t"], "topic": [11]}), merge=True)
    rows = cypher("MATCH (a)-->(b) RETURN a.id, b.id, b.title ORDER BY a.id")
    assert [tuple(row.values()) for row in rows] == [(1, 2, "B"), (5, 11, None), (11, 10, None)]


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ("[7, '7']", "Several Node nodes have the id '7'"),
        ("['7', '7']", "Several Node nodes have the id '7'"),
        ("[8]", "'08' may or may not mean the Node whose id is the number 8"),
        ("[date('2020-01-07')]", "compares ids as text or numbers"),
    ],
)
def test_an_id_whose_node_is_in_doubt_is_refused(driver, cypher, stored, message):
    cypher("CREATE INDEX FOR (node:Node) ON (node.id)")
    cypher(f"UNWIND {stored} AS id CREATE (:Node {{id: id}})")
    before = cypher(EVERYTHING)
    with pytest.raises(InputError, match=message):
        load(driver, "edges", edges(["7", "08"]), merge=True)
    assert cypher(EVERYTHING) == before


def test_a_refusal_takes_back_its_constraints(driver, cypher):
    cypher("CREATE (:B {id: 'x'}), (:B {id: 'x'})")
    before = cypher("SHOW INDEXES YIELD name")
    with pytest.raises(InputError, match="share an id"):
        load(driver, "edges", edges("12"), label="A", target_label="B")
    assert cypher("SHOW INDEXES YIELD name") == before


def test_an_error_after_the_first_batch_says_what_is_stored(driver, cypher):
    def delete_an_end(step, done, total):
        if (step, done) == ("Storing LINKS_TO", 0):
            cypher("MATCH (node {id: '2'}) DELETE node")

    with pytest.raises(DivGraphError, match="batches that had finished are stored") as failure:
        load(driver, "edges", edges("12"), progress=delete_an_end)
    assert not isinstance(failure.value, InputError)
    load(driver, "edges", edges("12"))
    assert links(cypher) == [["1", "2"]]


def test_nothing_is_loaded_into_our_nodes_or_taken_for_our_labels(dg, driver, cypher):
    create_library(driver)
    dg.topics.fit("m")
    dg.topics.write("m")
    cypher("MATCH (ours:TopicModel) SET ours.id = '1'")
    with pytest.raises(InputError, match="divgraph has stored for itself"):
        load(driver, "edges", edges("12"), label="TopicModel", merge=True)
    theirs = {"label": "Document", "target_label": "Topic", "type": "LABELED_AS"}
    assert load(driver, "edges", edges(["d60", "cat"]), merge=True, **theirs).new == 1


def test_the_ledger_is_told_from_the_users_nodes(driver, cypher):
    cypher("CREATE (:DivGraphLoad {fingerprint: 'theirs', nodes: 1, labels: ['Gone']})")
    load(driver, "edges", edges("12"), label="DivGraphLoad")
    cypher("MATCH (ours:DivGraphLoad) WHERE ours.run IS NOT NULL CREATE (:Note)-[:ABOUT]->(ours)")
    assert len(cypher("MATCH (node:DivGraphLoad {labels: ['Gone']}) RETURN node")) == 1
    cypher("MATCH (node:DivGraphLoad) WHERE node.run IS NULL DETACH DELETE node")
    assert not is_loaded(driver, "edges")
    load(driver, "edges", edges("34"))
    assert len(cypher("MATCH (:Note)-[link]->() RETURN link")) == 1
