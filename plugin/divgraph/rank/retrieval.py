"""What the retrievers of all frameworks share: a question in, passages out."""

from collections.abc import Mapping, Sequence
from typing import Any

from divgraph.errors import InputError
from divgraph.rank.options import RankOptions
from divgraph.results.plain import plain
from divgraph.results.ranking import Pick
from divgraph.store.values import brief_or_missing

# Every passage goes into a prompt, so the choice is among the few best hits: at least this many,
MIN_POOL = 20
# and this many for each one wanted.
POOL_PER_PICK = 4
_MEASURES = ("rank", "score", "gain", "covers")


def request(
    index: str, question: str | Sequence[float], *layers: Mapping[str, Any]
) -> dict[str, Any]:
    """The options of `rank` for a text or a vector. Later layers of options override earlier."""
    asked = {"index": index, "search" if isinstance(question, str) else "vector": question}
    checked = RankOptions.of(*layers, asked)
    if (
        checked.filter.pool is not None or checked.rules.max_per_group is not None
    ):  # A cap must search far.
        return checked.given()
    wanted = checked.selection.offset + checked.selection.k + len([*(checked.rules.seen or ())])
    return checked.given() | {"pool": max(MIN_POOL, POOL_PER_PICK * wanted)}


def check(index: str, *layers: Mapping[str, Any]) -> None:
    """Refuse a retriever's options when it is made, and not at its first question."""
    options = RankOptions.of(request(index, "", *layers))
    if not options.links.has_similarity and options.rules.max_per_group is None:
        raise InputError(
            "Say what makes two results alike, with relationship, through, embedding or topics; "
            "or cap them with group and max_per_group."
        )


def hit(pick: Pick) -> dict[str, Any]:
    """A pick under the names that Neo4j's retrievers use."""
    measures = {name: getattr(pick, name) for name in _MEASURES}
    return {"node": dict(pick.properties or {}), "elementId": pick.element_id, **measures}


def passage(hit: Mapping[str, Any], text_property: str) -> tuple[str, dict[str, Any]]:
    """A hit's text, and as its metadata all the rest. A property that clashes gets `node.`."""
    metadata = dict(hit)
    properties = dict(metadata.pop("node"))
    text = properties.pop(text_property, None)
    if not isinstance(text, str):
        raise InputError(
            f"text_property: the {text_property!r} of node {hit['elementId']} must be a string, "
            f"but is {brief_or_missing(text)}. "
            f"The node has {', '.join(map(repr, sorted(hit['node'])))}."
        )
    return text, metadata | {
        f"node.{key}" if key in metadata else key: plain(value) for key, value in properties.items()
    }
