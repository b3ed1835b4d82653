"""Users' labels, types and properties: quoted for Cypher, and checked against the database."""

from typing import Literal

from divgraph.errors import unknown
from divgraph.store.runner import Runner

NameKind = Literal["label", "relationship type", "property"]

_CATALOGUES: dict[NameKind, str] = {
    "label": "CALL db.labels() YIELD label RETURN collect(label)",
    "relationship type": "CALL db.relationshipTypes() YIELD relationshipType AS type "
    "RETURN collect(type)",
    "property": "CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey)",
}


def quoted(name: str) -> str:
    """A name as Cypher text, whatever characters it holds."""
    # Cypher decodes \uXXXX before it parses, so a bare backslash could spell a backtick.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def any_of(types: tuple[str, ...]) -> str:
    """Relationship types as Cypher text that matches each of them."""
    return "|".join(map(quoted, types))


def existing(runner: Runner, kind: NameKind) -> list[str]:
    names: list[str] = runner.one(_CATALOGUES[kind])[0]
    return names


def require(runner: Runner, kind: NameKind, *names: str | None) -> None:
    """Raise for a name that the database lacks, suggesting the nearest that it has."""
    wanted = [name for name in names if name is not None]
    known = existing(runner, kind) if wanted else []
    for name in wanted:
        if name not in known:
            raise unknown(kind, name, known)
