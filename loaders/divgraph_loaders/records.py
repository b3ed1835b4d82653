"""What a reader yields: nodes, relationships, and a note for whatever it leaves out."""

from typing import Any, NamedTuple


class Relation(NamedTuple):
    """A type of relationship, and the labels at its two ends."""

    source: str
    type: str
    target: str
    # An end that the input does not describe becomes a node with only an id. Otherwise the
    # relationship is skipped.
    creates_ends: bool = False


class Node(NamedTuple):
    label: str
    id: str
    properties: dict[str, Any]
    # The line that defines the node. A mere mention, as of an actor in a cast, has none.
    place: str | None = None


class Link(NamedTuple):
    relation: Relation
    source: str
    target: str
    weight: float | None = None


class Derive(NamedTuple):
    """Asks for a network that follows from the other relationships."""

    relation: Relation


class Skipped(NamedTuple):
    reason: str


Record = Node | Link | Derive | Skipped

ACTED_IN = Relation("Actor", "ACTED_IN", "Movie")
CO_STARRED = Relation("Actor", "CO_STARRED", "Actor")
WROTE = Relation("Author", "WROTE", "Paper")
CITES = Relation("Paper", "CITES", "Paper")
CITES_AUTHOR = Relation("Author", "CITES_AUTHOR", "Author")
HAS_TOPIC = Relation("Document", "HAS_TOPIC", "Topic")
SUBTOPIC_OF = Relation("Topic", "SUBTOPIC_OF", "Topic")


def credit(relation: Relation, name: str, work: str, id: str | None = None) -> tuple[Node, Link]:
    """A person, and their part in a film or paper. Without an id, the name is the id."""
    return Node(relation.source, id or name, {"name": name}), Link(relation, id or name, work)
