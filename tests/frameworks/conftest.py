import asyncio

import numpy as np
import pytest
from neo4j import AsyncGraphDatabase

from divgraph import AsyncDivGraph

PASSAGES = {
    "solar": [
        "Solar panels generate renewable electricity from sunlight.",
        "Renewable electricity is generated from sunlight by solar panels.",
        "A solar panel is a renewable way to generate electricity from the sun.",
        "Solar farms generate renewable electricity out of the sun's light.",
    ],
    "wind": [
        "Wind turbines spin a generator to make electricity.",
        "Offshore wind farms send their power to the grid.",
    ],
    "water": [
        "A dam drives turbines with falling water to make electricity.",
        "Tidal stations draw power from the sea.",
    ],
    "bread": ["Sourdough rises overnight.", "Bake the loaf until its crust is brown."],
}


@pytest.fixture(scope="session")
def embed():
    """Texts to vectors, by all-MiniLM-L6-v2."""
    onnxruntime = pytest.importorskip("onnxruntime")  # The newest Python may lack a wheel.
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError
    from tokenizers import Tokenizer

    try:
        model, words = (
            hf_hub_download("Xenova/all-MiniLM-L6-v2", name)
            for name in ("onnx/model.onnx", "tokenizer.json")
        )
    except LocalEntryNotFoundError:
        pytest.skip("the embedding model is not cached, and Hugging Face is out of reach")
    session, tokenizer = onnxruntime.InferenceSession(model), Tokenizer.from_file(words).compile()

    def embed(text):
        tokens = tokenizer.encode(text)
        ids, mask = np.array([tokens.ids]), np.array([tokens.attention_mask])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        [states] = session.run(None, inputs)
        return states[mask == 1].mean(axis=0).tolist()

    return embed


@pytest.fixture
def chunks(cypher, embed):
    """Passages with a vector index, a full-text index, an entity and a topic each."""
    cypher(
        """
        CREATE (all:Topic {id: 'all'}), (:Topic {id: 'energy'})-[:SUBTOPIC_OF]->(all),
               (:Topic {id: 'food'})-[:SUBTOPIC_OF]->(all)
        WITH 1 AS once UNWIND $chunks AS row
        MATCH (parent:Topic {id: CASE row.subject WHEN 'bread' THEN 'food' ELSE 'energy' END})
        MERGE (topic:Topic {id: row.subject})-[:SUBTOPIC_OF]->(parent)
        MERGE (entity:Entity {name: row.subject})
        CREATE (entity)<-[:MENTIONS]-(chunk:Chunk)-[:HAS_TOPIC]->(topic)
        SET chunk = row
        """,
        chunks=[
            {"text": text, "subject": subject, "vector": embed(text)}
            for subject, texts in PASSAGES.items()
            for text in texts
        ],
    )
    cypher(
        "CREATE VECTOR INDEX vectors FOR (chunk:Chunk) ON chunk.vector "
        "OPTIONS {indexConfig: {`vector.dimensions`: 384}}"
    )
    cypher("CREATE FULLTEXT INDEX words FOR (chunk:Chunk) ON EACH [chunk.text]")
    cypher("CALL db.awaitIndexes()")


@pytest.fixture
def with_async(connection, driver):
    """Run a coroutine function on an AsyncDivGraph, whose driver has this configuration."""

    def run(test, **config):
        async def main():
            auth = connection.username, connection.password
            async with AsyncGraphDatabase.driver(connection.uri, auth=auth, **config) as driver:
                return await asyncio.wait_for(test(AsyncDivGraph(driver)), 240)

        return asyncio.run(main())

    return run
