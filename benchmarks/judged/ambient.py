"""AMBIENT (Carpineto and Romano, Fondazione Ugo Bordoni; for research use).

It has 44 ambiguous web searches with 100 ranked results each, which people sorted into subtopics.
The vectors are all-MiniLM-L6-v2's, of each result's title and snippet.
"""

import csv
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

import divgraph
from benchmarks.harness import DATA
from benchmarks.judged.measures import alpha_ndcg, subtopic_recall

K = 10
# The engine gave ranks alone, so a score is 1 / log2(rank + 1), to one of these powers.
STEEPNESS = {"steep": 1, "flat": 0.25}


@dataclass(frozen=True, eq=False)
class Search:
    """The results are in the engine's order."""

    number: int
    vectors: np.ndarray
    relevant: np.ndarray  # Results by subtopics.

    @property
    def is_held_out(self):
        """Constants are tuned on the odd-numbered searches. The defaults must pass on all 44, so
        the even ones are not wholly unseen."""
        return self.number % 2 == 0

    def scores(self, steepness):
        ranks = np.arange(1, len(self.vectors) + 1)
        return np.log2(ranks + 1) ** -STEEPNESS[steepness]


@cache
def searches():
    folder = DATA / "judged/ambient"
    results, judgements = (
        pd.read_csv(folder / name, sep="\t", dtype=str, quoting=csv.QUOTE_NONE)
        for name in ("results.txt", "STRel.txt")
    )
    with np.load(folder / "vectors.npz") as stored:
        vectors = stored["results"].astype(np.float32)
    judged = pd.crosstab(judgements.resultID, judgements.subTopicID)
    # A result's id is its search's number, a full stop and its rank.
    results[["search", "rank"]] = results.ID.str.split(".", expand=True).astype(int)
    found = []
    for number, own in results.sort_values("rank").groupby("search"):
        relevant = judged.reindex(own.ID, fill_value=0).to_numpy(bool)
        found.append(Search(number, vectors[own.index], relevant[:, relevant.any(axis=0)]))
    return found


def selecting(**options):
    """A ranker that calls `divgraph.select` with these options."""
    return lambda scores, vectors: (
        divgraph.select(scores, embeddings=vectors, k=K, **options).indices
    )


def judge(ranker, steepness):
    """A row for each search. The ranker takes scores and vectors, and returns K positions."""
    rows = []
    for search in searches():
        picks = ranker(search.scores(steepness), search.vectors)
        ndcg, recall = (each(search.relevant, picks, K) for each in (alpha_ndcg, subtopic_recall))
        rows.append((search.is_held_out, ndcg, recall))
    return pd.DataFrame(rows, columns=["held_out", "alpha_ndcg", "recall"])
