"""The node that a stored list is for."""

from typing import Any

from divgraph.errors import InputError
from divgraph.rank.candidates import unpack
from divgraph.rank.options import FilterOptions, RankOptions, SourceOptions
from divgraph.store import nodes
from divgraph.store.runner import Runner


def owner_of(runner: Runner, options: RankOptions) -> str | None:
    """The element id of `owner`, if there is one."""
    storage, filter = options.storage, options.filter
    if storage.owner is None:
        return None
    if storage.owner_label is None:
        _check_unambiguous(runner, storage.owner, filter, options.source)
    label = storage.owner_label or filter.label
    ids = nodes.resolve(runner, "owner", [storage.owner], label, filter.key)
    [element_id] = nodes.element_ids_of(runner, ids)
    if not element_id:
        raise InputError("owner: the node has been deleted.")
    return str(element_id)


def _check_unambiguous(
    runner: Runner, owner: Any, filter: FilterOptions, source: SourceOptions
) -> None:
    """A list is seldom for a node of the label that it lists, unless that node is a seed."""
    label, key = filter.label, filter.key
    if label is None or key is None or nodes.element_id_of("owner", owner, keyed=True):
        return
    [seeds, _] = unpack("seeds", source.seeds, "weight")
    if owner in seeds or not (others := nodes.other_labels_with(runner, label, key, owner)):
        return
    doubt = InputError(
        f"owner: a {others[0]!r} node has the {key} {owner!r}, though label is {label!r}. "
        "Say which label is the owner's, with owner_label."
    )
    seed_ids = nodes.find(runner, "seeds", seeds, label, key)
    try:
        [id] = nodes.find(runner, "owner", [owner], label, key)
    except InputError:
        raise doubt from None
    if id not in seed_ids:
        raise doubt
