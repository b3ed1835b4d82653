import numpy as np
import pytest
from scipy import sparse

from divgraph import Taxonomy

PARENTS = {
    **dict.fromkeys(["animal", "plant", "rock"], "all"),
    **dict.fromkeys(["mammal", "bird"], "animal"),
    **dict.fromkeys(["cat", "dog", "whale"], "mammal"),
    **dict.fromkeys(["oak", "fern"], "plant"),
}


@pytest.fixture(scope="session")
def taxonomy():
    return Taxonomy.from_parents(PARENTS)


@pytest.fixture(scope="session")
def corpus(taxonomy):
    """Make word counts in which each topic on a document's path adds a few words of its own."""
    names = list(taxonomy.topics)

    def make(
        count, topics=("cat", "dog", "mammal", "bird", "oak", "fern", "rock"), seed=0, noise=6
    ):
        random = np.random.default_rng(seed)
        labels = np.resize(topics, count)
        counts = random.poisson(noise / 400, (count, 400))
        for row, label in enumerate(labels):
            for topic in taxonomy.lineage(label):
                counts[row, 5 * names.index(topic) + random.integers(5, size=2)] += 1
        return sparse.csr_array(counts / np.linalg.norm(counts, axis=1, keepdims=True)), labels

    return make
