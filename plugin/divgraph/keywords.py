"""The keywords of the public functions, for type checkers.

Written by `python -m scripts.generate` from the options' declarations: do not edit.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict


class _Score(TypedDict, total=False):
    score: str | None
    """The property that holds the scores, or multiplies those of an index or seeds. Default: PageRank."""


class _Query(TypedDict, total=False):
    query: str | None
    """Read-only Cypher returning node, and perhaps score and group."""
    search: str | None
    """Plain words to look up in a full-text index, or to embed for a vector index."""
    vector: Iterable[float] | None
    """A vector to look up in a vector index."""
    index: Sequence[str] | None
    """The index to look in. For a hybrid search, a full-text and a vector index."""
    embedder: Any
    """What embeds search for a vector index; not in Cypher. Default: the model that embed used."""
    walk: Sequence[str] | None
    """The types to follow from seeds. Default: the similarity's."""
    embedding: str | None
    """Nodes are alike by the cosine of this vector property."""
    topics: str | None
    """Nodes are alike by their topics in this topic model."""


class _Candidates(TypedDict, total=False):
    candidates: Iterable[Any] | None
    """Nodes, or maps of node, score and group."""
    seeds: Iterable[Any] | None
    """Rank the nodes near these; they may have weights."""
    exclude: Iterable[Any] | None
    """Nodes to leave out."""
    min_score: float | None
    """Drop the candidates that score less."""
    pool: int | None
    """Keep this many of the best. Default: 500 at a time from an index or seeds."""
    seen: Iterable[Any] | None
    """Nodes already shown: they count as picked."""
    group: str | None
    """The property whose values are capped."""


class _Label(TypedDict, total=False):
    label: str | None
    """Rank the nodes of this label, or keep only those."""
    key: str | None
    """The property by which other options name nodes."""
    where: str | None
    """A Cypher predicate on node that candidates must meet."""
    parameters: Mapping[str, Any] | None
    """Values for the Cypher, as a map."""
    relationship: Sequence[str] | None
    """Nodes are alike if one of these types joins them."""
    weight: str | None
    """The property that holds each relationship's weight."""
    through: Sequence[str] | None
    """Nodes are alike if they share neighbours by TYPE, <TYPE (in) or TYPE> (out)."""
    blend: Mapping[str, float] | None
    """A weight for each of these options or of their types. Default: all equal."""


class _Direction(TypedDict, total=False):
    direction: Literal["both", "out"] | None
    """Which way walks go: both or out."""
    max_per_group: int | None
    """The most picks for one value of the group."""
    k: int | None
    """How many picks to return."""
    offset: int | None
    """How many picks to skip first."""
    relevance: Literal["given", "pagerank", "divrank"] | None
    """Run GenDeR as published, on this relevance: given, pagerank or divrank."""
    w: float | None
    """Published GenDeR's weight on relevance. Default: 2."""


class _Method(TypedDict, total=False):
    method: (
        Literal[
            "coverage",
            "divrank",
            "dpp",
            "dragon",
            "evidence",
            "facility",
            "gcd",
            "gender",
            "grasshopper",
            "manifold",
            "mmr",
            "top",
        ]
        | None
    )
    """One of coverage, divrank, dpp, dragon, evidence, facility, gcd, gender, grasshopper, manifold, mmr, top. Default: gender for links, else facility."""
    diversity: float | None
    """From 0, the plain top k, to 1. Default: 0.5."""
    explain: bool | None
    """Say of each pick what it covers, what it replaces, and via which seed or pick it came."""


class _Properties(TypedDict, total=False):
    properties: Sequence[str] | None
    """The properties that picks carry. Default: all but vectors."""
    write: str | None
    """Store the list under this name."""
    owner: Any
    """The node that the stored list is for."""
    owner_label: str | None
    """The label under which key finds owner. Default: label."""


class _Where(TypedDict, total=False):
    where: str | None
    """A Cypher predicate on node that the documents must meet."""


class _Parameters(TypedDict, total=False):
    parameters: Mapping[str, Any] | None
    """Values for the Cypher, as a map."""


class _Nodes(TypedDict, total=False):
    nodes: Iterable[Any] | None
    """Documents: nodes, element ids or values of key."""
    key: str | None
    """The property by which nodes names documents."""


class RankKeywords(
    _Score, _Query, _Candidates, _Label, _Direction, _Method, _Properties, total=False
):
    pass


class CompareKeywords(_Score, _Query, _Candidates, _Label, _Direction, total=False):
    diversity: float | Iterable[float] | None
    """From 0, the plain top k, to 1. Several give a row for each method and value."""
    methods: (
        Sequence[
            Literal[
                "coverage",
                "divrank",
                "dpp",
                "dragon",
                "evidence",
                "facility",
                "gcd",
                "gender",
                "grasshopper",
                "manifold",
                "mmr",
                "top",
            ]
        ]
        | None
    )
    """Some of coverage, divrank, dpp, dragon, evidence, facility, gcd, gender, grasshopper, manifold, mmr, top. Default: all."""
    coverage: str | None
    """Measure how each list covers the values of this property."""
    relevant: Iterable[Any] | None
    """The nodes that a list should find. Only the measures see them."""
    report: str | PathLike[str] | None
    """Also write an HTML page to this file."""


class SnapshotKeywords(_Score, _Label, total=False):
    properties: Sequence[str] | None
    """What picks, score and group may use."""


class SnapshotRankKeywords(_Score, _Candidates, _Direction, _Method, _Properties, total=False):
    pass


class ArrayKeywords(_Direction, _Method, total=False):
    pass


class EmbedKeywords(TypedDict, total=False):
    label: str | None
    """The label of the nodes."""
    text: Sequence[str] | None
    """The properties that hold the text. Default: as last time, or else text."""
    property: str | None
    """The property to write the vectors to."""
    index: str | None
    """The vector index. Default: the one on that property, or else label_property."""
    model: str | PathLike[str] | None
    """A Hugging Face model, or a folder. Default: as last time, or else Xenova/all-MiniLM-L6-v2."""
    query_prefix: str | None
    """What the model wants before a question, if its files do not say."""
    text_prefix: str | None
    """The same for a node's text."""
    replace: bool | None
    """First delete the property's vectors that this model did not write."""
    batch_size: int | None
    """Nodes in each transaction."""


class FitKeywords(_Where, _Parameters, total=False):
    label: str | None
    """The label of the documents."""
    text: Sequence[str] | None
    """The properties that hold the text. Default: text."""
    embedding: str | None
    """Learn from this vector property, not from text."""
    relationship: Sequence[str] | None
    """Also learn from the documents that these types link to, either way."""
    taxonomy: str | None
    """Use only topics with this taxonomy property."""
    topic_label: str | None
    """The label of the topics."""
    topic_key: str | None
    """The property that identifies a topic."""
    topic_name: str | None
    """The property that names a topic."""
    topic_relationship: str | None
    """The type that gives a document a topic."""
    parent_relationship: str | None
    """The type from a topic to its parent; <TYPE if it points to the child."""
    variant: Literal["extended", "identity", "mds", "margin"] | None
    """extended, or the paper's identity, mds or margin."""
    min_accuracy: float | None
    """The share of a flat classifier's accuracy to keep. Default: 0.86."""


class PredictKeywords(_Nodes, total=False):
    texts: Iterable[str] | None
    """Texts to label."""
    vectors: Iterable[Any] | None
    """Vectors to label, for a model of embeddings."""
    k: int | None
    """How many topics to give for each, best first."""


class WriteKeywords(_Where, _Parameters, _Nodes, total=False):
    relabel: bool | None
    """Also label documents that have a topic or a label."""
    batch_size: int | None
    """Documents in each transaction."""


class EvaluateKeywords(_Parameters, total=False):
    where: str | None
    """Hold out the documents that meet this predicate on node."""
    holdout: float | None
    """Or hold out this share of the model's examples. Default: 0.2."""
    confusions: int | None
    """How many of the costliest confusions to list."""
