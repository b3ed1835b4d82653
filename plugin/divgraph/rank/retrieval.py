"""What the retrievers of all frameworks share: a question in, passages out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from divgraph.core.methods import options_of
from divgraph.errors import InputError
from divgraph.rank.options import RankOptions
from divgraph.results.plain import plain
from divgraph.results.ranking import Pick
from divgraph.store.filters import predicate
from divgraph.store.values import brief_or_missing

METHOD = "evidence"
# An overview goes into a prompt too, so it chooses among the few best hits: at least this many,
MIN_POOL = 20
# and this many for each one wanted.
POOL_PER_PICK = 4
SHORTEST_VECTOR = 32  # So many floats in a list are taken for an embedding, indexed or not.
_MEASURES = ("rank", "score", "gain", "covers")


@dataclass(frozen=True)
class Retrieval:
    """A retriever's settings. `filter_name` is its framework's word for a metadata filter."""

    index: str | Sequence[str]
    text_property: str | None
    filter_name: str

    def request(
        self, text: str | None, vector: Sequence[float] | None, *layers: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The options of `rank` for a question. Later layers of options override earlier ones."""
        is_hybrid = not isinstance(self.index, str) and len(self.index) > 1
        search = text if vector is None or is_hybrid else None
        # A caller that passes on its own optional argument must not lift a tenant's filter.
        options = [
            {key: each for key, each in layer.items() if each is not None} for layer in layers
        ]
        filters = [layer.pop(self.filter_name) for layer in options if self.filter_name in layer]
        filter = next((each for each in reversed(filters) if each != {}), None)
        given = RankOptions.checked(
            *options, {"index": self.index, "search": search, "vector": vector}
        )
        if filter is not None:
            parameters = given["parameters"] = dict(given.get("parameters", {}))
            # On lines of their own, since `where` may end in a comment.
            where = f"(\n{given['where']}\n) AND " if "where" in given else ""
            given["where"] = where + predicate(filter, parameters)
        if "properties" in given and self.text_property is not None:
            given["properties"] = (self.text_property, *given["properties"])
        checked = RankOptions.of(given)
        if checked.selection.tuning.given().keys() <= options_of(METHOD):
            given.setdefault("method", METHOD)
        # A cap must search far.
        if given.get("method") != METHOD and checked.rules.max_per_group is None:
            wanted = checked.selection.length + len(given.get("seen", ()))
            given.setdefault("pool", max(MIN_POOL, POOL_PER_PICK * wanted))
        return given

    def check(self, *layers: Mapping[str, Any]) -> None:
        """Refuse a retriever's options when it is made, and not at its first question."""
        options = RankOptions.of(self.request("", None, *layers))
        is_overview = options.selection.method not in (METHOD, "top")
        if is_overview and not options.links.has_similarity and options.rules.max_per_group is None:
            raise InputError(
                "Say what makes two results alike, with relationship, through, embedding or "
                "topics; or cap them with group and max_per_group."
            )


def hit(pick: Pick) -> dict[str, Any]:
    """A pick under the names that Neo4j's retrievers use."""
    measures = {name: getattr(pick, name) for name in _MEASURES}
    via = {} if pick.via is None else {"via": pick.via}
    return {"node": dict(pick.properties or {}), "elementId": pick.element_id, **measures, **via}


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
        f"node.{key}" if key in metadata else key: plain(value)
        for key, value in properties.items()
        if not _is_embedding(value)
    }


def _is_embedding(value: Any) -> bool:
    is_floats = (
        isinstance(value, list) and len(value) >= SHORTEST_VECTOR and type(value[0]) is float
    )
    return is_floats or hasattr(value, "to_numpy")
