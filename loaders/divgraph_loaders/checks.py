"""What stops a load before its first write: clashes of the input with the database."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from divgraph.base.batching import batched
from divgraph.errors import InputError
from divgraph.store.bolt import BoltDatabase
from divgraph.store.names import quoted
from divgraph.store.runner import Runner
from divgraph_loaders import schema
from divgraph_loaders.keys import Key, StoredNode
from divgraph_loaders.ledger import Entry
from divgraph_loaders.stage import Stage

IDS_AT_ONCE = 50_000


def check_ids(
    database: BoltDatabase, stage: Stage, keys: Mapping[str, Key], merge: bool, entry: Entry
) -> int:
    """Count the input's nodes that are stored, and stop if another source stored any."""
    counts: Counter[bool] = Counter()  # By whether the stored id is a number.
    examples: dict[bool, tuple[Key, StoredNode]] = {}
    for label in stage.node_counts:
        key, ids = keys[label], (id for id, _ in stage.nodes(label))
        for node in _stored(database, key, ids, merge):
            is_number = not isinstance(node.id, str)
            counts[is_number] += 1
            examples.setdefault(is_number, (key, node))
    if not merge and counts.total() > database.read(entry.nodes):
        is_number = min(examples)  # An id that is text makes the clearer example.
        key, node = examples[is_number]
        apart = "--taxonomy NAME" if key.scope else "--id-prefix TEXT"
        raise InputError(
            f"The database has {counts[is_number]:,} of these ids from another source, such as the "
            f"{key.label} {node.id!r}. If they are the same nodes, add --merge; "
            f"to keep them apart, add {apart}."
        )
    for relation in stage.link_counts:
        if relation.target not in stage.node_counts:  # Nodes of an earlier load.
            targets = sorted({target for _, target, _ in stage.links(relation.type)})
            list(_stored(database, keys[relation.target], targets, merge=True))
    return counts.total()


def _stored(
    database: BoltDatabase, key: Key, ids: Iterable[str], merge: bool
) -> Iterator[StoredNode]:
    """The node of each id that has one. Raises for an id whose node is in doubt."""
    if not database.read(partial(schema.count, key.label, own=True)):
        return
    indexed = bool(schema.indexes(database, "RANGE", key.label, key.properties))
    for batch in batched(ids, IDS_AT_ONCE):
        for id, nodes in database.read(partial(key.find, batch, indexed)).items():
            same, text = key.exact_matches(id, nodes), key.prefix + id
            if any(node.is_own for node in same):
                raise InputError(
                    f"The {key.label} {text!r} is a node that divgraph has stored for itself, and "
                    "nothing is loaded into those. Remove its id, or add --id-prefix TEXT."
                )
            if len(same) > 1 and (merge or same[0].id == same[1].id):
                raise InputError(
                    f"Several {key.label} nodes have the id {text!r}, as text or as a number, "
                    "so it is unclear which one is meant."
                )
            if merge and not same:
                raise InputError(
                    f"The id {text!r} may or may not mean the {key.label} whose id is the number "
                    f"{nodes[0].id!r}. Spell them alike, or add --id-prefix TEXT."
                )
            yield from same[:1]


def check_unique(database: BoltDatabase, stage: Stage, keys: Mapping[str, Key]) -> None:
    """Stop now, not half-way, for a rule such as unique titles that the input would break."""
    rules = database.write(partial(schema.unique_properties, list(stage.node_counts)))
    for constraint, label, property in sorted(map(tuple, rules)):
        rows = (
            (keys[label].stored_forms(id), node[property])
            for id, node in stage.nodes(label)
            if property in node
        )
        clashes = (
            database.read(partial(_held_by_another, label, property, batch))
            for batch in batched(rows, 5_000)
        )
        for value in chain([stage.repeated_value(label, property)], clashes):
            if value is not None:
                raise InputError(
                    f"The database's constraint {constraint!r} allows only one {label} with the "
                    f"{property} {value!r}. Drop that constraint, or load into another database."
                )


def _held_by_another(label: str, property: str, rows: object, runner: Runner) -> object:
    statement = f"""
        UNWIND $rows AS row MATCH (node:{quoted(label)} {{{quoted(property)}: row[1]}})
        WHERE node.id IS NULL OR NOT node.id IN row[0] RETURN min(row[1])"""
    return runner.one(statement, rows=rows)[0]
