"""Similarity as an operator: a product with a vector, one column, and the diagonal."""

from divgraph.core.similarity.base import Similarity
from divgraph.core.similarity.blend import Blend
from divgraph.core.similarity.cosine import Cosine
from divgraph.core.similarity.links import Links
from divgraph.core.similarity.matrix import from_matrix
from divgraph.core.similarity.shared import SharedNeighbours
from divgraph.core.similarity.topics import TopicCloseness

__all__ = [
    "Blend",
    "Cosine",
    "Links",
    "SharedNeighbours",
    "Similarity",
    "TopicCloseness",
    "from_matrix",
]
