"""Cypher and the command line, each in a process of its own, agree with Python."""

import json
from dataclasses import asdict
from importlib.resources import files

import pytest

from tests.procedures import refused
from tests.topics.library import expected_labels, labels

TEXTS = ["kitten paws", "leaf and roots", ""]


def test_through_cypher(library, dg, driver, cypher):
    [fit] = cypher("CALL divgraph.topics.fit('m', {minAccuracy: 0.9})")
    assert (fit["documents"], fit["topics"]) == (60, 5)
    rows = cypher(
        """
        CALL divgraph.topics.predict('m', {texts: $texts, k: 2})
        YIELD index, rank, topic, distance RETURN [index, rank, topic.id, distance] AS row
        """,
        texts=TEXTS,
    )
    expected = dg.topics.predict("m", texts=TEXTS, k=2)
    assert [row["row"] for row in rows] == [
        [p.index, p.rank, p.topic, p.distance] for p in expected
    ]

    [done] = cypher("CALL divgraph.topics.write('m', {batchSize: 7})")
    assert (done["labelled"], done["fitId"]) == (40, fit["fitId"])
    assert labels(driver) == expected_labels(dg, range(60, 100))

    cypher("MATCH (node {id: 'd0'}) SET node.text = 'acorn timber'")
    [found] = cypher("CALL divgraph.topics.evaluate('m', {where: 'node.number < 10'})")
    assert found["loss"] == dg.topics.evaluate("m", where="node.number < 10").loss > 0
    assert found["confusions"][0]["answerName"] == "OAK"
    assert cypher("CALL divgraph.topics.drop('m')") == [{"name": "m", "dropped": True}]


def test_procedures_live_in_the_callers_transaction(model, dg, driver, cypher):
    with driver.session() as session, session.begin_transaction() as transaction:
        transaction.run("CALL divgraph.topics.fit('m')").consume()
        answer = transaction.run(
            """
            CREATE (new:Document {text: 'puppy'}) WITH new
            CALL divgraph.topics.predict('m', {nodes: [new]}) YIELD node, topic
            RETURN node = new, topic.id
            """
        )
        assert answer.values() == [[True, "dog"]]
        transaction.rollback()
    [done] = cypher(
        """
        MATCH (node:Document)
        CALL (node) {
            CALL divgraph.topics.write('m', {nodes: [node]}) YIELD labelled, fitId
            RETURN labelled, fitId
        } IN TRANSACTIONS OF 30 ROWS
        RETURN sum(labelled) AS labelled, fitId
        """
    )
    assert done == {"labelled": 40, "fitId": model.fit_id}
    with refused("There is no option 'client'"):
        cypher("CALL divgraph.topics.write('m', {client: 1})")


def test_through_the_command_line(library, dg, driver, cli):
    def run(*arguments):
        return json.loads(cli("topics", *arguments, "--format", "json").stdout)

    assert run("fit", "m", "--where", "node.number < 50")["documents"] == 50
    expected = list(map(asdict, dg.topics.predict("m", texts=TEXTS, k=2)))
    assert run("predict", "m", *TEXTS, "--k", 2) == expected
    assert run("write", "m")["labelled"] == 40
    assert labels(driver) == expected_labels(dg, range(60, 100))
    assert "flat" in cli("topics", "evaluate", "m").stdout
    failed = cli("topics", "write", "n", check=False)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert failed.stderr == "Error: There is no topic model 'n'. Valid: m.\n"


def test_the_picture_colours_branches_and_keeps_names_as_text(model, dg, cypher, tmp_path):
    pytest.importorskip("matplotlib")
    cypher(r"MATCH (topic {id: 'animal'}) SET topic.name = '_$\\frac$ <b>'")
    figure = dg.topics.plot("m")
    figure.savefig(tmp_path / "prototypes.png")
    assert [text.get_text() for text in figure.legends[0].texts] == ["PLANT", r"_$\frac$ <b>"]
    assert [len(dots.get_offsets()) for dots in figure.axes[0].collections] == [0, 3, 2]


def test_recipes(model, dg, cypher):
    def recipe(name):
        return cypher(files("divgraph_cypher").joinpath(f"topics-{name}.cypher").read_text("utf-8"))

    cypher("MATCH (node {id: 'd99'}) SET node.text = 'kitten acorn'")
    cypher("UNWIND range(1, 3) AS i CREATE (:Document {text: 'frond spore'})")
    dg.topics.write("m")
    shown = recipe("documents")
    assert {row["topic"]["id"] for row in shown} == {"fern"}
    assert [row["link"].type for row in shown] == ["HAS_TOPIC"] * 12 + ["LABELED_AS"] * 11
    assert [row["neighbour"] for row in recipe("nearest-prototypes")] == [
        "PLANT",
        "OAK",
        "CAT",
        "DOG",
    ]
    assert recipe("least-certain")[0]["document"] == "d99"
