"""Diversified top-k queries and taxonomy labelling for Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from divgraph.errors import DivGraphError, InputError

if TYPE_CHECKING:
    from divgraph.aio import AsyncDivGraph
    from divgraph.arrays import gender, select
    from divgraph.client import DivGraph, connect
    from divgraph.results.ranking import Metrics, Pick, Ranking
    from divgraph.taxem.classifier import Taxem
    from divgraph.taxem.taxonomy import Taxonomy

__all__ = [
    "AsyncDivGraph",
    "DivGraph",
    "DivGraphError",
    "InputError",
    "Metrics",
    "Pick",
    "Ranking",
    "Taxem",
    "Taxonomy",
    "connect",
    "gender",
    "select",
]

# Imported on first use, so that the command line starts without the numeric libraries.
_MODULE_OF = {
    "AsyncDivGraph": "aio",
    "DivGraph": "client",
    "connect": "client",
    "gender": "arrays",
    "Metrics": "results.ranking",
    "Pick": "results.ranking",
    "Ranking": "results.ranking",
    "select": "arrays",
    "Taxem": "taxem.classifier",
    "Taxonomy": "taxem.taxonomy",
}


def _load(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("divgraph")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'divgraph' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"divgraph.{_MODULE_OF[name]}"), name)
    return value


if TYPE_CHECKING:
    __version__: str
else:  # A type checker that saw this would accept any name.
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
