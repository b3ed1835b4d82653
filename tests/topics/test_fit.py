import json
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import divgraph_loaders
from divgraph import DivGraphError, InputError, Taxem, Taxonomy
from divgraph.topics import training
from tests.topics.library import (
    PARENTS,
    WORDS,
    assert_only_whole_models,
    create_taxonomy,
    documents,
)


def answers(dg, name="m", **options):
    return [each.topic for each in dg.topics.predict(name, **options)]


def test_prototypes_are_nodes_at_the_taxonomys_distances(library, dg, cypher):
    fit = dg.topics.fit("m", variant="mds")
    assert (fit.documents, fit.skipped, fit.topics, fit.features) == (60, 0, 5, 25)
    rows = cypher(
        """
        MATCH (:TopicModel {name: 'm', format: 1, fitId: $fit})-[:HAS_PROTOTYPE]->(prototype)
        MATCH (prototype:TopicPrototype)-[:PROTOTYPE_OF]->(topic:Topic)
        RETURN topic.id AS topic, prototype.vector AS vector
        """,
        fit=fit.fit_id,
    )
    at = {row["topic"]: np.array(row["vector"]) for row in rows}
    away = {topic: np.square(at["oak"] - vector).sum() for topic, vector in at.items()}
    assert away == pytest.approx({"oak": 0, "plant": 1, "fern": 2, "cat": 4, "dog": 4})


@pytest.mark.parametrize("variant", ["extended", "identity", "mds", "margin"])
def test_a_stored_model_is_taxem(library, dg, variant):
    dg.topics.fit("m", embedding="vector", variant=variant)
    rows = list(documents(100))
    vectors = np.array([row["vector"] for row in rows])
    unit = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("f")
    taxem = Taxem(Taxonomy.from_parents(PARENTS), variant=variant)
    taxem.fit(unit[:60], [row["kind"] for row in rows[:60]])
    found = dg.topics.predict("m", vectors=vectors[60:], k=9)
    expected = np.sort(taxem.distances(unit[60:])).ravel()
    np.testing.assert_allclose([each.distance for each in found], expected, atol=1e-4)
    assert [each.topic for each in found[::5]] == [row["kind"] for row in rows[60:]]


def test_links_speak_for_a_document_without_text(library, dg, cypher):
    cypher(
        """
        MATCH (a:Document), (b:Document) WHERE b.number IN [a.number + 5, a.number]
        CREATE (a)-[:CITES]->(b)
        """
    )
    cypher("MATCH (node:Document) WHERE node.number IN [0, 1, 2, 95, 96, 97] REMOVE node.text")
    fit = dg.topics.fit("m", relationship="CITES")
    assert (fit.documents, fit.features) == (60, 50)
    nodes = ["d95", "d96", "d97"]
    assert answers(dg, nodes=nodes, key="id") == ["cat", "dog", "oak"]
    assert answers(dg, texts=["frond spore"]) == ["fern"]
    alone = [dg.topics.predict("m", nodes=[node], key="id")[0].distance for node in nodes]
    assert alone == [each.distance for each in dg.topics.predict("m", nodes=nodes, key="id")]


def test_a_users_own_schema_with_odd_names(dg, cypher):
    cypher(
        r"""
        CREATE (root:`Thème ``x``` {`the name`: 'all'})
        WITH root UNWIND keys($words) AS kind
        CREATE (root)-[:`HAS CHILD`]->(topic:`Thème ``x``` {`the name`: '=$' + kind + '$ [red]'})
        CREATE (topic)-[:`FILES}`]->(:`My {0} \u005Cu0060` {`a.b`: $words[kind]})
        CREATE (:`My {0} \u005Cu0060` {`a.b`: $words[kind]})
        """,
        words=WORDS,
    )
    name = "it's `a` \\u0060 $model$"
    dg.topics.fit(
        name,
        label="My {0} \\u0060",
        text="a.b",
        topic_label="Thème `x`",
        topic_name="the name",
        topic_relationship="FILES}",
        parent_relationship="<HAS CHILD",
    )
    assert answers(dg, name, texts=["a kitten"]) == ["=$cat$ [red]"]
    assert dg.topics.write(name).labelled == 5
    assert dg.topics.list() == [name]


def test_empty_texts_are_counted_and_several_topics_share_a_document(library, dg, cypher):
    cypher("MATCH (node {id: 'd0'}) SET node.text = ' … '")
    cypher("MATCH (node {id: 'd1'}) REMOVE node.text")
    cypher("MATCH (node {id: 'd2'}), (topic {id: 'whale'}) CREATE (node)-[:HAS_TOPIC]->(topic)")
    fit = dg.topics.fit("m")
    assert (fit.documents, fit.skipped, fit.topics) == (58, 2, 6)


def test_several_text_properties_are_read_as_one(library, dg, cypher):
    cypher("MATCH (node {id: 'd99'}) SET node.kind = 'cat' REMOVE node.text")
    assert dg.topics.fit("m", text=["kind", "text"]).features == 30
    assert answers(dg, nodes=["d98", "d99"], key="id") == ["fern", "cat"]


def test_topics_without_a_hierarchy_are_siblings(library, dg, cypher):
    cypher("MATCH ()-[link:SUBTOPIC_OF]->() DELETE link")
    dg.topics.fit("m")
    assert answers(dg, texts=["kitten"]) == ["cat"]


def test_where_chooses_the_examples_and_is_not_stored(library, dg, cypher):
    fit = dg.topics.fit("m", where="node.kind IN $kinds", parameters={"kinds": ["cat", "fern"]})
    assert (fit.documents, fit.topics) == (24, 2)
    [stored] = cypher("MATCH (model:TopicModel) RETURN model.options AS options")
    assert not {"where", "parameters"} & set(json.loads(stored["options"]))


def test_two_taxonomies_must_be_told_apart(library, dg, cypher):
    cypher(
        """
        MATCH (node:Document) WHERE node.number >= 50
        MERGE (topic:Topic {taxonomy: 'parity', id: toString(node.number % 2)})
        CREATE (node)-[:HAS_TOPIC]->(topic)
        """
    )
    with pytest.raises(InputError, match="several taxonomies: 'nature', 'parity'"):
        dg.topics.fit("m")
    assert dg.topics.fit("m", taxonomy="nature").topics == 5
    assert dg.topics.write("m").labelled == 40


@pytest.mark.parametrize(
    ("damage", "options", "message"),
    [
        (None, {"label": "Documnt"}, "no label 'Documnt'. The nearest is 'Document'"),
        (None, {"text": "txet"}, "no property 'txet'. The nearest is 'text'"),
        (None, {"relationship": "HAS_TOPIC"}, "'HAS_TOPIC' never joins two 'Document' nodes"),
        (None, {"taxonomy": "Nature"}, "no taxonomy 'Nature'. The nearest is 'nature'"),
        (None, {"text": "text", "embedding": "vector"}, "not both"),
        (None, {"text": "name"}, "None of the documents with a topic has a 'name'"),
        (None, {"embedding": "name"}, "None of the documents with a topic has a 'name'"),
        (None, {"text": ["text", "number"]}, "'text' or 'number' of .* a string, not 0"),
        (None, {"parent_relationship": "UNDER"}, "'UNDER'. Valid: SUBTOPIC_OF"),
        (
            "MATCH (a)-[:SUBTOPIC_OF]->(b) CREATE (b)-[:ABOVE]->(a)",
            {"parent_relationship": "ABOVE"},
            "from parent to child. If so, give parent_relationship as '<ABOVE'",
        ),
        (None, {"text": "vector"}, "'vector' of node .*'d0'.* must be a string"),
        (None, {"embedding": "text"}, "'text' of node .*'d0'.* must be a list of finite numbers"),
        (None, {"where": "node.kind = 'cat'"}, "two topics or more; there is one class, 'cat'"),
        (None, {"where": "node.number < 0"}, "nothing to learn from.*node.number < 0"),
        (None, {"variant": "mds", "min_accuracy": 1}, "would ignore min_accuracy"),
        (None, {"topic_key": "no", "topic_name": "no"}, "neither a key nor a name"),
        (
            "MATCH (node {id: 'd0'}) SET node.vector = [1, 2]",
            {"embedding": "vector"},
            "'d0'.* has 2 numbers, but the model's vectors have 8",
        ),
        (
            "MATCH (node {id: 'd7'}) SET node.vector = [NaN] + node.vector[1..]",
            {"embedding": "vector"},
            "'d7'.* finite numbers",
        ),
        (
            "MATCH (a {id: 'life'}), (b {id: 'cat'}) CREATE (a)-[:SUBTOPIC_OF]->(b)",
            {},
            "cycle: .*'life' -> 'cat'",
        ),
    ],
)
def test_a_refit_that_fails_leaves_the_old_model(model, dg, cypher, damage, options, message):
    if damage:
        cypher(damage)
    with pytest.raises(InputError, match=message):
        dg.topics.fit("m", **options)
    assert dg.topics.write("m").fit_id == model.fit_id


def test_a_topic_deleted_during_a_refit_undoes_it(model, dg, cypher, driver):
    cypher("MATCH (node {id: 'd60'}), (topic {id: 'whale'}) CREATE (node)-[:HAS_TOPIC]->(topic)")

    def delete_once_learnt(step, done, total):
        if done == 2:
            cypher("MATCH (topic {id: 'whale'}) DETACH DELETE topic")

    with pytest.raises(InputError, match="'whale' was deleted during the fit"):
        dg.topics.fit("m", progress=delete_once_learnt)
    assert dg.topics.write("m").fit_id == model.fit_id
    assert_only_whole_models(driver)


def test_writers_and_readers_of_one_name_always_meet_a_whole_model(model, dg, driver):
    def work(number):
        if number % 2:
            dg.topics.fit("m", where=f"node.number > {number}")
        return [answers(dg, texts=["kitten meow"]) for _ in range(5)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(24))) == [[["cat"]] * 5] * 24
    assert dg.topics.list() == ["m"]
    assert_only_whole_models(driver)


def test_too_many_topics_are_refused(library, dg, cypher):
    cypher(
        "UNWIND range(1, 5000) AS i CREATE (:Document {text: 'a'})-[:HAS_TOPIC]->(:Topic {id: i})"
    )
    with pytest.raises(InputError, match="at most 5,000 topics; the examples have 5,005"):
        dg.topics.fit("m")


def test_the_limits_on_weights_and_examples(library, dg, monkeypatch):
    monkeypatch.setattr(training, "MAX_STORED_WEIGHTS", 35)
    assert dg.topics.fit("m").features == 7
    with pytest.raises(InputError, match="limit is vectors of 7 numbers; 'vector' has 8"):
        dg.topics.fit("m", embedding="vector")
    monkeypatch.setattr(training.documents, "MAX_EXAMPLES", 59)
    with pytest.raises(InputError, match="60 documents have topics, and the limit is 59"):
        dg.topics.fit("m")


def test_a_later_format_is_refused_and_kept(model, dg, cypher):
    cypher("MATCH (model:TopicModel) SET model.format = 2")
    for use in (dg.topics.fit, dg.topics.write, dg.topics.evaluate):
        with pytest.raises(DivGraphError, match="'m' is stored in format 2"):
            use("m")
    assert dg.topics.drop("m")


@pytest.mark.parametrize(
    ("deleted", "message"),
    [(":Topic {id: 'oak'}", "has lost 1 of its topics"), (":TopicModelPart", "has lost parts")],
)
def test_a_damaged_model_says_so(model, dg, cypher, deleted, message):
    cypher(f"MATCH (node{deleted}) DETACH DELETE node")
    with pytest.raises(InputError, match=message):
        dg.topics.predict("m", texts=["acorn"])


@pytest.mark.parametrize("name", ["words", "vectors"])
def test_format_1_still_opens(dg, driver, cypher, name):
    stored = json.loads(Path(__file__).with_name("format_1.json").read_text())[name]
    create_taxonomy(driver)
    cypher(
        """
        CREATE (model:TopicModel) SET model = $model
        CREATE (model)-[:HAS_PART]->(:TopicModelPart {fitId: model.fitId, position: 0, data: $part})
        WITH model UNWIND $prototypes AS each
        MATCH (topic:Topic {id: each.topic})
        CREATE (model)-[:HAS_PROTOTYPE]->(prototype:TopicPrototype)-[:PROTOTYPE_OF]->(topic)
        SET prototype = {fitId: model.fitId, position: each.position, vector: each.vector}
        """,
        model=stored["model"],
        part=b64decode(stored["part"]),
        prototypes=stored["prototypes"],
    )
    found = dg.topics.predict(name, k=5, **stored["question"])
    assert {each.topic: each.distance for each in found} == pytest.approx(stored["answer"])


@pytest.mark.slow
def test_citations_lower_the_loss_on_cora_by_three_tenths(dg, driver, data):
    folder = data / "topics" / "cora_titles"
    divgraph_loaders.load(driver, "taxonomy", folder / "taxonomy.csv")
    divgraph_loaders.load(driver, "documents", folder / "documents.jsonl.gz")
    links = {"label": "Document", "type": "CITES", "merge": True}
    divgraph_loaders.load(driver, "edges", folder / "citations.csv.gz", **links)
    dg.topics.fit("alone")
    dg.topics.fit("linked", relationship="CITES")
    alone, linked = map(dg.topics.evaluate, ("alone", "linked"))
    assert linked.loss < 0.7 * alone.loss < 0.7 * alone.flat_loss
