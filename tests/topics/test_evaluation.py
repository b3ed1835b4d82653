import pytest

from divgraph import InputError
from divgraph.results.topics import Confusion

REFILE = """
    MATCH (node:Document {id: $id})-[old:HAS_TOPIC]->() DELETE old
    WITH node MATCH (topic:Topic) WHERE topic.id IN $topics CREATE (node)-[:HAS_TOPIC]->(topic)"""


def test_loss_accuracy_and_confusions_by_hand(library, dg, cypher):
    cypher(REFILE, id="d50", topics=["whale"])  # It reads as a cat: 2 steps.
    cypher(REFILE, id="d51", topics=["oak"])  # It reads as a dog: 4 steps.
    cypher(REFILE, id="d52", topics=["cat", "oak"])  # The nearer one counts.
    cypher("MATCH (node {id: 'd53'}) SET node.text = 'unheard'")
    dg.topics.fit("m", where="node.number < 40")
    found = dg.topics.evaluate("m", where="node.number >= $first", parameters={"first": 50})
    assert (found.tested, found.skipped) == (9, 1)
    assert (found.loss, found.accuracy) == (found.flat_loss, found.flat_accuracy) == (6 / 9, 7 / 9)
    assert found.confusions == (
        Confusion("oak", "OAK", "dog", "DOG", 1, 4),
        Confusion("whale", "WHALE", "cat", "CAT", 1, 2),
    )


def test_held_out_documents_are_never_learnt_from(library, dg, cypher):
    cypher("MATCH (node:Document) SET node.text = 'the word' + node.number")
    fit = dg.topics.fit("m")
    found = dg.topics.evaluate("m", holdout=0.5)
    assert (found.trained, found.tested) == (30, 30)
    assert found.accuracy < 0.4
    assert dg.topics.evaluate("m", holdout=0.5) == found
    assert dg.topics.write("m").fit_id == fit.fit_id


def test_only_the_models_own_examples_are_learnt_from(library, dg):
    dg.topics.fit("m", embedding="vector", where="node.number < 40")
    assert dg.topics.evaluate("m", where="node.number >= 50").trained == 40
    assert dg.topics.evaluate("m", where="node.number >= 30").trained == 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "true"}, "none to learn from"),
        ({"where": "node.number > 70"}, "No document with a topic meets where"),
        ({"where": "true", "holdout": 0.1}, "not both"),
    ],
)
def test_bad_splits(model, dg, options, message):
    with pytest.raises(InputError, match=message):
        dg.topics.evaluate("m", **options)
