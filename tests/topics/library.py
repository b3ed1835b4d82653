"""A small library: made-up documents on animals and plants, of which some have topics."""

import numpy as np

PARENTS = {
    "animal": "life",
    "plant": "life",
    "cat": "animal",
    "dog": "animal",
    "whale": "animal",
    "oak": "plant",
    "fern": "plant",
}
WORDS = {
    "cat": "purr whiskers kitten meow fur paws",
    "dog": "bark leash puppy fetch fur paws",
    "oak": "acorn timber trunk canopy leaf roots",
    "fern": "frond spore fiddlehead shade leaf roots",
    "plant": "botany chlorophyll seed garden leaf roots",
}


def documents(count):
    """Document i is on the topic `kind`, by its text and by its vector."""
    random = np.random.default_rng(0)
    for number in range(count):
        kind = list(WORDS)[number % len(WORDS)]
        yield {
            "id": f"d{number}",
            "number": number,
            "kind": kind,
            "text": "The " + ", ".join(random.choice(WORDS[kind].split(), 4, replace=False)),
            "vector": (np.eye(8)[number % len(WORDS)] + random.normal(0, 0.1, 8)).tolist(),
        }


def create_taxonomy(driver):
    driver.execute_query(
        """
        UNWIND keys($parents) AS child
        WITH child, $parents[child] AS above
        MERGE (topic:Topic {taxonomy: 'nature', id: child, name: toUpper(child)})
        MERGE (parent:Topic {taxonomy: 'nature', id: above, name: toUpper(above)})
        CREATE (topic)-[:SUBTOPIC_OF]->(parent)
        """,
        parents=PARENTS,
    )


def create_library(driver, count=100, labelled=60):
    create_taxonomy(driver)
    driver.execute_query(
        """
        UNWIND $documents AS each CREATE (node:Document)
        // Neo4j reuses ids in any order, and a fit reads documents in the order of their ids.
        WITH node ORDER BY id(node) WITH collect(node) AS nodes
        UNWIND range(0, size(nodes) - 1) AS i WITH nodes[i] AS node, i
        SET node = $documents[i]
        WITH node WHERE node.number < $labelled
        MATCH (topic:Topic {id: node.kind})
        CREATE (node)-[:HAS_TOPIC]->(topic)
        """,
        documents=list(documents(count)),
        labelled=labelled,
    )


def labels(driver, model="m"):
    """(document, topic, distance, margin) of each label, in the documents' order."""
    records = driver.execute_query(
        """
        MATCH (node)-[label:LABELED_AS {model: $model}]->(topic)
        RETURN node.id, topic.id, label.distance, label.margin ORDER BY node.number
        """,
        model=model,
    ).records
    return list(map(tuple, records))


def expected_labels(dg, numbers, model="m"):
    ids = [f"d{number}" for number in numbers]
    found = dg.topics.predict(model, nodes=ids, key="id")
    return [
        (id, each.topic, each.distance, each.margin) for id, each in zip(ids, found, strict=True)
    ]


def assert_only_whole_models(driver):
    [counts] = driver.execute_query(
        """
        OPTIONAL MATCH (model:TopicModel)
        WITH [sum(model.parts), sum(model.topics)] AS listed
        RETURN listed, [COUNT { (:TopicModelPart) }, COUNT { (:TopicPrototype) }] AS found
        """
    ).records
    assert counts["found"] == counts["listed"]
