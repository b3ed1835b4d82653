"""What a label's nodes need, found before anything is written."""

from array import array
from dataclasses import dataclass, field
from functools import partial

from divgraph.base.batching import slices
from divgraph.base.kinds import brief
from divgraph.base.progress import Progress
from divgraph.errors import InputError
from divgraph.store import vectors
from divgraph.store.embeddings import Record
from divgraph.store.names import require
from divgraph.store.nodes import describe
from divgraph.store.ownership import STAMP_PREFIX, is_stamp
from divgraph.store.runner import Database, Runner
from divgraph.store.topics.documents import scan
from divgraph.store.vectors import Node

BATCH = 1000


@dataclass
class Survey:
    """Nodes by id. Those in `foreign` have a vector that this model did not write."""

    pending: "array[int]" = field(default_factory=lambda: array("q"))
    foreign: "array[int]" = field(default_factory=lambda: array("q"))
    without_text: "array[int]" = field(default_factory=lambda: array("q"))
    unchanged: int = 0


def survey(database: Database, record: Record, replace: bool, progress: Progress) -> Survey:
    ids, found = database.read(lambda runner: scan(runner, record.label, "true")), Survey()
    unused = set(record.text)
    for rows in slices(len(ids), BATCH):
        for node in database.read(partial(checked, record, ids[rows].tolist(), replace)):
            text = text_of(node)
            unused -= {name for name, each in zip(record.text, node.texts, strict=True) if each}
            if is_foreign(node, record):
                found.foreign.append(node.id)
            if not text:
                found.without_text.append(node.id)
            if text and node.is_current(record.fingerprint, text):
                found.unchanged += 1
            elif text or node.has_value:  # A vector must not outlive its text.
                found.pending.append(node.id)
        progress("Reading", rows.stop, len(ids))
    if unused:
        database.read(lambda runner: require(runner, "property", *sorted(unused)))
        raise InputError(f"No {record.label!r} node has a text in {min(unused)!r}.")
    return found


def text_of(node: Node) -> str:
    return "\n".join(each for each in node.texts if each and not each.isspace())


def is_foreign(node: Node, record: Record) -> bool:
    return node.has_value and not node.is_by(record.fingerprint)


def checked(
    record: Record, ids: list[int], replace: bool, runner: Runner, lock: bool = False
) -> list[Node]:
    """The nodes, or an error for one whose text is unusable or whose data would be lost."""
    nodes = vectors.read(runner, record, ids, lock)
    for node in nodes:
        if fault := _fault(node, record, replace):
            raise InputError(fault.replace("{node}", str(describe(runner, node.id)), 1))
    return nodes


def _fault(node: Node, record: Record, replace: bool) -> str | None:
    for name, text in zip(record.text, node.texts, strict=True):
        if not isinstance(text, str | None):
            return f"On {{node}}, {name!r} must be a string, but is {brief(text)}."
    if node.has_value and not node.has_vector:
        return f"On {{node}}, {record.property!r} is no vector. Give another property."
    if node.stamp is not None and not is_stamp(node.stamp):
        name = STAMP_PREFIX + record.property
        return f"On {{node}}, {name!r} is yours, but embed needs it. Give another property."
    if not replace and is_foreign(node, record):
        return (
            f"On {{node}}, {record.property!r} holds a vector that divgraph did not write with "
            f"{record.model!r}. Give another property, or replace to delete all such vectors."
        )
    return None
