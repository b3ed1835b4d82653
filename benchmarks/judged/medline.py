"""Searches in MEDLINE records on diseases (US National Library of Medicine), spread over MeSH."""

import re

import divgraph_loaders
from benchmarks.harness import DATA

MODEL = "diseases"
# Each is in at least ten records, so a list of ten need never go without it.
DISEASES = (
    *("anemia", "arthritis", "asthma", "diabetes", "epilepsy", "glaucoma", "hepatitis"),
    *("hypertension", "leukemia", "lymphoma", "malaria", "melanoma", "meningitis", "migraine"),
    *("obesity", "pneumonia", "psoriasis", "sarcoidosis", "tuberculosis", "ulcer"),
)
# "Treatment" is so common that scores alone tell who has the disease. "Children" is not.
FORMS = "treatment of {}", "{} in children"


def load(dg):
    folder = DATA / "topics/medline_diseases"
    divgraph_loaders.load(dg.driver, "taxonomy", folder / "taxonomy.csv")
    divgraph_loaders.load(dg.driver, "documents", folder / "documents.jsonl.gz")
    # Every record has a topic of its own, so the model lends only its taxonomy.
    dg.topics.fit(MODEL, variant="identity")


def search(dg, words, **options):
    return dg.rank(search=words, index="document_text", topics=MODEL, **options)


def lacking(ranking, word):
    """How many picks do not have the word."""
    pattern = re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)
    return sum(not pattern.search(pick.properties["text"]) for pick in ranking)


def topic_count(dg, ranking):
    """How many topics the picks have between them."""
    statement = """
        MATCH (node:Document)-[:HAS_TOPIC]->(topic) WHERE elementId(node) IN $ids
        RETURN count(DISTINCT topic)"""
    ids = [pick.element_id for pick in ranking]
    return dg.driver.execute_query(statement, ids=ids).records[0][0]
