"""The constraints and indexes of a load. What the user has already stays as it is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from divgraph.errors import DivGraphError, InputError
from divgraph.store.bolt import BoltDatabase
from divgraph.store.names import quoted
from divgraph.store.ownership import LABELS, own_node
from divgraph.store.runner import Row, Runner

TEXT_INDEXES = {
    "Movie": ("movie_text", "title"),
    "Paper": ("paper_text", "title"),
    "Document": ("document_text", "text"),
}
_INDEX_SECONDS = 86_400  # To wait for an index, which takes as long as its label is large.


def count(label: str, runner: Runner, own: bool = False) -> int:
    """The label's nodes, without divgraph's own unless `own`."""
    users = f"WHERE NOT {own_node('node', label)}" if label in LABELS and not own else ""
    return int(runner.one(f"MATCH (node:{quoted(label)}) {users} RETURN count(node)")[0])


@contextmanager
def constrained(
    database: BoltDatabase, keys: Sequence[tuple[str, Sequence[str]]]
) -> Iterator[None]:
    """Make each label's key unique, unless the user has indexed it. A refusal undoes that."""
    created: list[str] = []
    try:
        for label, key in keys:
            if not indexes(database, "RANGE", label, key):
                _constrain(database, label, key)
                # A constraint and its index have one name.
                created += indexes(database, "RANGE", label, key)
        yield
    except InputError:
        for name in created:
            _change_schema(database, f"DROP CONSTRAINT {quoted(name)} IF EXISTS")
        raise


def _constrain(database: BoltDatabase, label: str, key: Sequence[str]) -> None:
    nodes, properties = f"(node:{quoted(label)})", ", ".join(f"node.{name}" for name in key)
    try:
        _change_schema(
            database,
            f"CREATE CONSTRAINT IF NOT EXISTS FOR {nodes} REQUIRE ({properties}) IS UNIQUE",
        )
    except DivGraphError as error:
        if not str(getattr(error.__cause__, "code", "")).endswith("ConstraintCreationFailed"):
            raise
        shared = "an id" if key[-1] == "id" else f"a {key[-1]}"
        raise InputError(
            f"Some {label} nodes in the database share {shared}, so that cannot be made unique. "
            f"To load beside them, run: CREATE INDEX FOR {nodes} ON ({properties})"
        ) from error


def _change_schema(database: BoltDatabase, statement: str) -> None:
    database.write(lambda runner: runner.run(statement))


def unique_properties(labels: list[str], runner: Runner) -> list[Row]:
    """The name, label and property of the user's own rules of uniqueness on these labels."""
    statement = """
        SHOW INDEXES YIELD owningConstraint, entityType, labelsOrTypes, properties
        WHERE owningConstraint IS NOT NULL AND entityType = 'NODE' AND labelsOrTypes[0] IN $labels
          AND size(properties) = 1 AND properties <> ['id']
        RETURN owningConstraint, labelsOrTypes[0], properties[0]"""
    return runner.run(statement, labels=labels)


def index_text(database: BoltDatabase, label: str) -> str | None:
    """The full-text index on a label's text. None if the user gave its name to something else."""
    name, text = TEXT_INDEXES[label]
    statement = (
        f"CREATE FULLTEXT INDEX {name} IF NOT EXISTS FOR (node:{label}) ON EACH [node.{text}]"
    )
    _change_schema(database, statement)
    found = indexes(database, "FULLTEXT", label, [text])
    return found[0] if found else None


def indexes(database: BoltDatabase, type: str, label: str, key: Sequence[str]) -> list[str]:
    """The names of the indexes on just these properties, once they are ready for use."""
    statement = """
        SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties
        WHERE type = $type AND entityType = 'NODE' AND labelsOrTypes = [$label]
          AND properties = $key"""
    found = database.write(lambda runner: runner.run(statement, type=type, label=label, key=key))
    names = sorted(row[0] for row in found)
    wait = f"UNWIND $names AS name CALL db.awaitIndex(name, {_INDEX_SECONDS}) RETURN name"
    database.write(lambda runner: runner.run(wait, names=names))
    return names
