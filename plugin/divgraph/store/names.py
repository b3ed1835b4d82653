"""Users' labels, types and properties: quoted for Cypher, and checked against the database."""

from typing import Literal

from divgraph.base.spelling import unknown
from divgraph.errors import InputError
from divgraph.store.ownership import LABELS, TYPES, own_node, own_relationship
from divgraph.store.runner import Runner

NameKind = Literal["label", "relationship type", "property"]

# For each kind, the procedure that lists the names, and its column.
_CATALOGUES: dict[NameKind, str] = {
    "label": "db.labels() YIELD label",
    "relationship type": "db.relationshipTypes() YIELD relationshipType",
    "property": "db.propertyKeys() YIELD propertyKey",
}
# The names that divgraph stores things under, and the test for a user's thing of such a name.
_OWN: dict[NameKind, dict[str, str]] = {
    "label": {each: f"(n:{each}) WHERE NOT {own_node('n', each)}" for each in LABELS},
    "relationship type": {
        each: f"()-[r:{each}]->() WHERE NOT {own_relationship('r', each)}" for each in TYPES
    },
    "property": {},
}


def quoted(name: str) -> str:
    """A name as Cypher text, whatever characters it holds."""
    # Cypher decodes \uXXXX before it parses, so a bare backslash could spell a backtick.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def any_of(types: tuple[str, ...]) -> str:
    """Relationship types as Cypher text that matches each of them."""
    return "|".join(map(quoted, types))


def existing(runner: Runner, kind: NameKind) -> list[str]:
    return list(runner.one(f"CALL {_CATALOGUES[kind]} AS name RETURN collect(name)")[0])


def require(runner: Runner, kind: NameKind, *names: str | None) -> None:
    """Raise for a name that the user's data lacks."""
    wanted, own = [name for name in names if name is not None], _OWN[kind]
    known = existing(runner, kind) if wanted else []
    for name in wanted:
        if name not in known:
            raise unknown(kind, name, set(known) - own.keys())
        if name in own and not runner.one(f"RETURN EXISTS {{ MATCH {own[name]} }}")[0]:
            raise InputError(
                f"There is no {kind} {name!r} but on what divgraph has stored, which never counts."
            )
