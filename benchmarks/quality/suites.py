"""The queries: whole networks, searches, seeds and genres, as the database would answer them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from benchmarks.quality import networks
from divgraph.core.arrays import best_first
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.walks import pagerank

POOL = 500


@dataclass
class Query:
    network: networks.Network
    nodes: np.ndarray
    given: np.ndarray | None

    @cached_property
    def problem(self):
        return Problem(len(self.nodes), self.given, self.network.similarity(self.nodes))

    @cached_property
    def scores(self):
        return pagerank(self.problem.similarity) if self.given is None else self.given

    @cached_property
    def labels(self):
        own = [self.network.labels[node] for node in self.nodes]
        return MultiLabelBinarizer(sparse_output=True).fit_transform(own)

    @cached_property
    def label_mass(self):
        """Each label's share of the score. A node splits its score among its labels."""
        mass = self.scores @ normalize(self.labels, "l1")
        return mass / mass.sum()

    def rank(self, direction=None, **options):
        return choose(replace(self.problem, direction=direction), SelectOptions.of(options))

    def density(self, picks):
        """The share of the list's pairs that are linked."""
        neighbours = self.problem.similarity.neighbours
        links = sum(np.isin(picks, neighbours(each)).sum() for each in picks)
        return links / max(len(picks) * (len(picks) - 1), 1)

    def label_coverage(self, picks):
        """The share of all score whose hidden label occurs in the list."""
        return self.label_mass[np.unique(self.labels[picks].indices)].sum()

    def covered(self, picks):
        """How many films, or citing papers, the list covers."""
        return len(np.unique(self.network.covering[self.nodes[picks]].indices))

    def controls(self, k, count=30):
        """Lists of the top half of k, then other candidates at random."""
        order, random = best_first(self.scores, len(self.nodes)), np.random.default_rng(0)
        top, rest = order[: k // 2], order[k // 2 :]
        return [[*top, *random.choice(rest, k - len(top), replace=False)] for _ in range(count)]


def whole(network):
    return Query(network, np.arange(len(network.labels)), None)


def searches(network, count=100, seed=1):
    """Two words from a random text, matched by BM25. Queries with under 100 matches are skipped."""
    words = CountVectorizer(stop_words="english", min_df=20).fit_transform(network.texts)
    weights, random = _bm25(words).tocsc(), np.random.default_rng(seed)
    queries = []
    while len(queries) < count:
        own = words[random.integers(words.shape[0])].indices
        scores = np.asarray(weights[:, random.permutation(own)[:2]].sum(axis=1)).ravel()
        if np.count_nonzero(scores) >= 100:
            queries.append(_pooled(network, scores))
    return queries


def seeds(network, count=60, seed=1):
    """Personalised PageRank from one random node with at least five links."""
    similarity, random = network.similarity(), np.random.default_rng(seed)
    queries = []
    for node in random.permutation(np.flatnonzero(similarity.degrees >= 5)):
        prior = np.arange(similarity.size) == node
        scores = pagerank(similarity, prior.astype(float)) * ~prior
        if np.count_nonzero(scores) >= 100:
            queries.append(_pooled(network, scores))
        if len(queries) == count:
            break
    return queries


def genres(network, count=16):
    """All actors of each of the largest genres, scored by their number of films in it."""
    largest = sorted(network.genres.values(), key=len, reverse=True)[:count]
    counts = (network.links[:, films].sum(axis=1) for films in largest)
    return [Query(network, np.flatnonzero(each), each[each > 0]) for each in counts]


def _pooled(network, scores):
    nodes = best_first(scores, min(POOL, np.count_nonzero(scores)))
    return Query(network, nodes, scores[nodes])


def _bm25(counts, saturation=1.2, length_weight=0.75):
    lengths = np.asarray(counts.sum(axis=1)).ravel()
    holders = np.bincount(counts.indices)
    rarity = np.log(1 + (counts.shape[0] - holders + 0.5) / (holders + 0.5))
    weights = counts.tocoo().astype(float)
    damping = saturation * (1 - length_weight + length_weight * lengths / lengths.mean())
    weights.data = rarity[weights.col] * weights.data / (weights.data + damping[weights.row])
    return weights
