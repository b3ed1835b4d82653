"""The options of the topic operations."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from divgraph.base.kinds import LIST, NAME, NODES, is_list, number, whole
from divgraph.base.options import Options, flag, option
from divgraph.errors import InputError
from divgraph.store.topics.options import Filter, ModelOptions


def _as_list(vector: Any) -> Any:
    if hasattr(vector, "tolist"):
        return vector.tolist()
    return list(vector) if is_list(vector) else vector


VECTORS = replace(NODES, wanted="a list of vectors", convert=lambda all: list(map(_as_list, all)))


@dataclass(frozen=True, kw_only=True)
class NamedNodes(Options):
    nodes: Iterable[Any] | None = option(NODES, "Documents: nodes, element ids or values of key.")
    key: str | None = option(NAME, "The property by which nodes names documents.", needs=["nodes"])


@dataclass(frozen=True, kw_only=True)
class FitOptions(Filter, ModelOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class PredictOptions(NamedNodes):
    texts: Iterable[str] | None = option(LIST, "Texts to label.")
    vectors: Iterable[Any] | None = option(VECTORS, "Vectors to label, for a model of embeddings.")
    k: int = option(whole(1), "How many topics to give for each, best first.", 1)

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.texts, self.vectors, self.nodes)) != 1:
            raise InputError("Give one of texts, vectors and nodes.")


@dataclass(frozen=True, kw_only=True)
class WriteOptions(Filter, NamedNodes):
    relabel: bool = flag("Also label documents that have a topic or a label.")
    batch_size: int = option(whole(1, 100_000), "Documents in each transaction.", 2000)


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Filter):
    where: str | None = option(NAME, "Hold out the documents that meet this predicate on node.")
    holdout: float | None = option(
        number(0.01, 0.99),
        "Or hold out this share of the model's examples. Default: 0.2.",
        excludes=["where"],
    )
    confusions: int = option(whole(0), "How many of the costliest confusions to list.", 10)
