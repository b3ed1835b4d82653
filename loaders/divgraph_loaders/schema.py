"""The constraints and indexes of a load. What the user has already stays as it is."""

from collections.abc import Sequence

from neo4j.exceptions import Neo4jError

from divgraph.errors import InputError
from divgraph.store.bolt import BoltDatabase, clear_errors
from divgraph.store.names import quoted
from divgraph.store.runner import Row, Runner

TEXT_INDEXES = {
    "Movie": ("movie_text", "title"),
    "Paper": ("paper_text", "title"),
    "Document": ("document_text", "text"),
}
_INDEX_SECONDS = 86_400  # To wait for an index, which takes as long as its label is large.


def count(label: str, runner: Runner) -> int:
    return int(runner.one(f"MATCH (node:{quoted(label)}) RETURN count(node)")[0])


def constrain(database: BoltDatabase, label: str, key: Sequence[str]) -> None:
    """Make a key unique, unless the user has indexed it."""
    if not indexes(database, "RANGE", label, key):
        properties = ", ".join(f"node.{name}" for name in key)
        statement = (
            f"CREATE CONSTRAINT IF NOT EXISTS FOR (node:{quoted(label)}) "
            f"REQUIRE ({properties}) IS UNIQUE"
        )
        with clear_errors(), database.session() as session:
            try:
                session.execute_write(lambda transaction: transaction.run(statement).consume())
            except Neo4jError as error:
                if not (error.code or "").endswith("ConstraintCreationFailed"):
                    raise
                raise InputError(
                    f"Some {label} nodes in the database share an id, so ids cannot be made "
                    f"unique. To load beside them, run: CREATE INDEX FOR (node:{quoted(label)}) "
                    f"ON ({properties})"
                ) from error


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
    database.write(lambda runner: runner.run(statement))
    found = indexes(database, "FULLTEXT", label, [text])
    return found[0] if found else None


def indexes(database: BoltDatabase, type: str, label: str, key: Sequence[str]) -> list[str]:
    """The names of the indexes on just these properties, once they are ready for use."""
    statement = """
        SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties
        WHERE type = $type AND entityType = 'NODE' AND labelsOrTypes = [$label]
          AND properties = $key"""
    found = database.write(lambda runner: runner.run(statement, type=type, label=label, key=key))
    names = [row[0] for row in found]
    wait = f"UNWIND $names AS name CALL db.awaitIndex(name, {_INDEX_SECONDS}) RETURN name"
    database.write(lambda runner: runner.run(wait, names=names))
    return names
