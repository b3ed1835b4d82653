"""Questions with their evidence, and their passages as a graph: (passage)-[:MENTIONS]->(entity)."""

import gzip
import json
from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.harness import DATA
from divgraph.base.batching import batched

SETS = {"musique": "MuSiQue", "hotpotqa": "HotpotQA"}
DROPPED = 0.05  # An edited copy lacks this share of the words,
COPY_COSINE = 0.97  # and its vector has this cosine to the original's.


class Question(NamedTuple):
    text: str
    vector: list[float]
    evidence: set[int]


class Corpus:
    """One set, with a label and indexes of its own. A passage and its copies share a `source`."""

    def __init__(self, name, copies=1):
        self.label, self._copies = f"{name}{copies}", copies
        self.words, self.vectors = f"{self.label}_words", f"{self.label}_vectors"
        folder = DATA / "judged" / name
        self._passages = _lines(folder / "passages.jsonl.gz")
        with np.load(folder / "vectors.npz") as arrays:
            self._vectors, asked = (
                arrays[each].astype(float) for each in ("passages", "questions")
            )
        self.questions = [
            Question(each["question"], vector.tolist(), set(each["evidence"]))
            for each, vector in zip(_lines(folder / "questions.jsonl.gz"), asked, strict=True)
        ]

    def load(self, driver):
        run, random = driver.execute_query, np.random.default_rng(0)
        run(f"CREATE INDEX FOR (e:{self.label}Entity) ON e.name")
        run("CALL db.awaitIndexes()")
        rows = [
            {**passage, "source": passage["id"], "vector": vector.tolist()}
            for passage, vector in zip(self._passages, self._vectors, strict=True)
        ]
        rows += [_edited(row, random) for row in rows * (self._copies - 1)]
        self._store(driver, [rows[place] for place in random.permutation(len(rows))])
        run(f"CREATE FULLTEXT INDEX {self.words} FOR (p:{self.label}) ON EACH [p.title, p.text]")
        run(
            f"""
            CREATE VECTOR INDEX {self.vectors} FOR (p:{self.label}) ON p.vector
            OPTIONS {{indexConfig: {{
                `vector.dimensions`: {self._vectors.shape[1]},
                `vector.similarity_function`: 'cosine'
            }}}}
            """
        )
        run("CALL db.awaitIndexes(3600)")
        return self

    def add_passages(self, driver, count):
        """Made-up passages whose words and vectors are distributed like the real ones.

        Each mentions four made-up entities and a real one, most often one that is common already.
        """
        random = np.random.default_rng(1)
        words = np.array([word for each in self._passages for word in each["text"].split()], object)
        mentions = Counter(name for each in self._passages for name in each["entities"])
        fame = np.array([*mentions.values()]) ** 2.0
        real = random.choice(np.array([*mentions], object), count, p=fame / fame.sum())
        mean, covariance = self._vectors.mean(axis=0), np.cov(self._vectors.T)
        for names in batched(real, 10_000):
            vectors = random.multivariate_normal(mean, covariance, len(names), method="eigh")
            rows = [
                {
                    "source": -1,
                    "title": " ".join(random.choice(words, 3)),
                    "text": " ".join(random.choice(words, len(words) // len(self._passages))),
                    "vector": vector.tolist(),
                    "entities": [name, *map("entity {}".format, random.integers(count, size=4))],
                }
                for name, vector in zip(names, vectors, strict=True)
            ]
            self._store(driver, rows)

    def _store(self, driver, rows):
        statement = f"""
            UNWIND $rows AS row
            CREATE (p:{self.label} {{source: row.source, title: row.title, text: row.text}})
            WITH p, row CALL db.create.setNodeVectorProperty(p, 'vector', row.vector)
            UNWIND row.entities AS name
            MERGE (e:{self.label}Entity {{name: name}})
            CREATE (p)-[:MENTIONS]->(e)
            """
        for batch in batched(rows, 1_000):
            driver.execute_query(statement, rows=batch)

    def complete(self, retrieve):
        """For each question, whether the sources that `retrieve` gives hold all its evidence."""
        return np.array([each.evidence <= set(retrieve(each)) for each in self.questions], float)


def _lines(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _edited(row, random):
    vector = np.array(row["vector"])
    noise = random.standard_normal(len(vector))
    noise *= np.tan(np.arccos(COPY_COSINE)) * np.linalg.norm(vector) / np.linalg.norm(noise)
    text = " ".join(word for word in row["text"].split() if random.random() > DROPPED)
    return row | {"text": text, "vector": (vector + noise).tolist()}
