"""The node that a stored list is for."""

from divgraph.errors import InputError
from divgraph.rank.candidates import unpack
from divgraph.rank.options import RankOptions
from divgraph.store import nodes
from divgraph.store.runner import Runner


def owner_of(runner: Runner, options: RankOptions) -> str | None:
    """The element id of `owner`, if there is one."""
    if options.owner is None:
        return None
    if options.owner_label is None:
        _check_unambiguous(runner, options)
    label = options.owner_label or options.label
    ids = nodes.resolve(runner, "owner", [options.owner], label, options.key)
    [element_id] = nodes.element_ids_of(runner, ids)
    if not element_id:
        raise InputError("owner: the node has been deleted.")
    return str(element_id)


def _check_unambiguous(runner: Runner, options: RankOptions) -> None:
    """A list is seldom for a node of the label that it lists, unless that node is a seed."""
    label, key, owner = options.label, options.key, options.owner
    if label is None or key is None or nodes.element_id_of("owner", owner, keyed=True):
        return
    [seeds, _] = unpack("seeds", options.seeds, "weight")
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
