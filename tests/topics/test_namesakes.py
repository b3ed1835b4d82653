"""A user's things are the user's, though they have divgraph's labels, types and model names."""

from importlib.resources import files

import pytest

from divgraph import InputError
from tests.topics.interfaces import Failed
from tests.topics.library import expected_labels, labels

THEIR_LABELS = """
    MATCH (node:Document), (topic {id: 'whale'}) WHERE node.number IN [0, 60, 61]
    UNWIND ['m', 'resnet'] AS model
    CREATE (node)-[:LABELED_AS {model: model, distance: 99.0, theirs: true}]->(topic)"""


def count(cypher, pattern):
    return cypher(f"RETURN COUNT {{ {pattern} }} AS count")[0]["count"]


def test_their_labels_are_neither_renewed_nor_dropped(model, topics, cypher):
    cypher(THEIR_LABELS)
    assert topics("drop", "resnet")["dropped"] is False
    assert topics("write", "m")["labelled"] == 40
    assert topics("write", "m", relabel=True)["labelled"] == 100
    assert topics("drop", "m")["dropped"] is True
    assert count(cypher, "()-[:LABELED_AS]->()") == count(cypher, "()-[{theirs: true}]->()") == 6


def test_labelling_leaves_a_documents_labels_and_properties(model, topics, cypher):
    cypher("MATCH (node:Document) SET node:TopicModel, node.fitId = [node.number]")
    assert topics("write", "m")["labelled"] == 40
    assert count(cypher, "(node:Document:TopicModel) WHERE node.fitId = [node.number]") == 100


def test_their_model_is_neither_overwritten_nor_read_nor_dropped(library, topics, dg, cypher):
    cypher("CREATE (:TopicModel {name: 'lda', topics: 20})-[:HAS_PART]->(:TopicModelPart)")
    with pytest.raises(Failed, match="node that divgraph did not store has the name 'lda'"):
        topics("fit", "lda")
    with pytest.raises(Failed, match="no topic model 'lda'"):
        topics("predict", "lda", texts=["oak"])
    assert topics("drop", "lda")["dropped"] is False
    assert dg.topics.list() == []
    assert cypher("MATCH (node:TopicModel)-->() RETURN properties(node) AS theirs") == [
        {"theirs": {"name": "lda", "topics": 20}}
    ]


def test_their_relationship_to_our_node_stops_a_deletion(model, topics, dg, driver, cypher):
    dg.topics.write("m")
    cypher("MATCH (ours:TopicPrototype {position: 0}) CREATE (:Note)-[:ABOUT]->(ours)")
    for verb in ("drop", "fit"):
        with pytest.raises(Failed, match="relationships that divgraph did not store: 'ABOUT'"):
            topics(verb, "m")
    assert count(cypher, "()-[:ABOUT]->()") == 1
    assert labels(driver) == expected_labels(dg, range(60, 100))


def test_a_refit_keeps_their_relationship_to_the_model(model, dg, cypher):
    cypher("MATCH (ours:TopicModel) CREATE (:Note)-[:ABOUT]->(ours)")
    dg.topics.fit("m")
    with pytest.raises(InputError, match="'ABOUT'"):
        dg.topics.drop("m")
    assert count(cypher, "()-[:ABOUT]->(:TopicModel)") == 1


def test_their_labels_give_no_topic_to_a_ranking_or_a_recipe(model, dg, cypher):
    def found():
        recipes = files("divgraph_cypher")
        return [
            list(dg.rank(label="Document", score="number", topics="m", k=20)),
            *(
                cypher(recipes.joinpath(f"topics-{name}.cypher").read_text("utf-8"))
                for name in ("least-certain", "nearest-prototypes")
            ),
        ]

    dg.topics.write("m", where="node.number > 60")
    before = found()
    cypher(THEIR_LABELS.replace("[0, 60, 61]", "range(60, 99)"))
    cypher("CREATE (:TopicModel {name: 'resnet', createdAt: datetime()})")
    assert found() == before


def test_their_labels_can_be_learnt_from_and_ours_cannot(model, dg, cypher):
    cypher("MATCH (node)-[:HAS_TOPIC]->(topic) CREATE (node)-[:LABELED_AS]->(topic)")
    dg.topics.write("m")
    assert dg.topics.fit("theirs", topic_relationship="LABELED_AS").documents == 60


def test_our_nodes_are_no_documents_topics_or_links(model, dg, cypher):
    cypher("MATCH (a {id: 'd0'}), (b {id: 'd5'}) CREATE (a)-[:CITES]->(b)")
    dg.topics.fit("linked", relationship="CITES")
    before = dg.topics.predict("linked", nodes=["d99"], key="id")
    cypher(
        """
        MATCH (ours:TopicModel {name: 'm'}), (node {id: 'd99'}), (cat {id: 'cat'})
        SET ours:Document:Topic, ours.text = 'kitten', ours.taxonomy = 'nature'
        CREATE (node)-[:CITES]->(ours), (node)-[:HAS_TOPIC]->(ours),
               (ours)-[:HAS_TOPIC]->(cat), (cat)-[:SUBTOPIC_OF]->(ours)
        """
    )
    fit = dg.topics.fit("linked", relationship="CITES")
    assert (fit.documents, fit.topics) == (60, 5)
    assert dg.topics.predict("linked", nodes=["d99"], key="id") == before
    assert dg.topics.write("linked", relabel=True).labelled == 100


def test_our_labels_are_no_links_and_no_hierarchy(model, dg, cypher):
    cypher("MATCH (topic:Topic) SET topic:Document, topic.text = 'kitten'")
    cypher("MATCH (a)-[link:SUBTOPIC_OF]->(b) CREATE (a)-[:LABELED_AS]->(b) DELETE link")
    types = {"relationship": "LABELED_AS", "parent_relationship": "LABELED_AS"}

    def answers():
        dg.topics.fit("linked", **types)
        return dg.topics.predict("linked", nodes=["d99"], key="id", k=5)

    before = answers()
    # As hierarchy, the label from life to cat would close a cycle.
    assert dg.topics.write("m", where="node.id IN ['life', 'd99']").labelled == 2
    assert answers() == before


def test_their_relationship_of_our_type_from_the_model_is_theirs(model, dg, cypher):
    cypher("MATCH (ours:TopicModel) CREATE (ours)-[:HAS_PART]->(:Note)")
    dg.topics.fit("m")
    with pytest.raises(InputError, match="did not store: 'HAS_PART'"):
        dg.topics.drop("m")
    assert count(cypher, "()-[:HAS_PART]->(:Note)") == 1
