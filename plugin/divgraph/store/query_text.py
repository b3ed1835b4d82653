"""Users' own Cypher: made fit to stand inside our statements, and checked not to write."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from divgraph.errors import InputError, nearest, unknown
from divgraph.store.names import NameKind, existing
from divgraph.store.runner import Parameters, Plan, Runner

_QUOTED_OR_COMMENT = re.compile(
    r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)|//[^\n]*|/\*.*?\*/""", re.DOTALL
)
_PREFIX = re.compile(r"\s*(CYPHER(\s+\d+)?(\s+\w+\s*=\s*\w+)*\s+)*", re.IGNORECASE)
_RETURNED = re.compile(
    r"(?<![\w.$:])RETURN\s+(?:DISTINCT\s)?(.+?)"
    r"(?=(?<!\sAS)(?<!,)\s+(?:ORDER\s+BY|SKIP|OFFSET|LIMIT|UNION|NEXT)\b|$)",
    re.IGNORECASE | re.DOTALL,
)
_NAMED = re.compile(r"\s*(\*|(?!(true|false|null)\b)[^\W\d]\w*|.*\bAS\s+\w+)\s*", re.I | re.DOTALL)
_MENTIONS: dict[NameKind, re.Pattern[str]] = {
    "label": re.compile(r"\(\s*\w*\s*:\s*(\w+)"),
    "relationship type": re.compile(r"\[\s*\w*\s*:\s*(\w+)"),
    "property": re.compile(r"\bnode\.(\w+)"),
}
_plans: dict[str, Plan] = {}


class Subquery(NamedTuple):
    prefix: str  # Such as `CYPHER 25`, which must open the whole statement.
    body: str


@lru_cache(maxsize=256)
def as_subquery(query: str) -> Subquery:
    """The query with no closing semicolon and a name for each column, as `CALL {}` demands."""
    text = _QUOTED_OR_COMMENT.sub(lambda match: match[1] or " ", query).rstrip("; \t\r\n")
    start = match.end() if (match := _PREFIX.match(text)) else 0
    prefix, body = text[:start], text[start:]
    clauses = list(_RETURNED.finditer(_outline(body)))
    for clause in reversed(clauses):
        end = clause.end()
        for position, column in reversed(list(enumerate(clause[1].split(",")))):
            if not _NAMED.fullmatch(column):
                body = f"{body[:end]} AS divgraph_{position}{body[end:]}"
            end -= len(column) + 1
    return Subquery(prefix, body if clauses else f"{body} RETURN *")


def _outline(text: str) -> str:
    """The text with everything in quotes or brackets blanked out, character for character."""
    unquoted = _QUOTED_OR_COMMENT.sub(
        lambda match: ("x" if match[0][0] == "`" else "#") * len(match[0]), text
    )
    outline, depth = [], 0
    for character in unquoted:
        depth += character in "([{"
        outline.append("#" if depth else character)
        depth -= character in ")]}"
    return "".join(outline)


def reading_plan(runner: Runner, option: str, statement: str, parameters: Parameters) -> Plan:
    """The plan of a statement that holds a user's Cypher, which must not write."""
    # Columns and writes follow from the text alone, so each text is explained once.
    if (plan := _plans.get(statement)) is None:
        if len(_plans) >= 1_000:
            _plans.clear()
        plan = _plans[statement] = runner.explain(statement, parameters)
    if plan.writes is not False:
        raise InputError(f"{option} must only read, but this one writes.")
    return plan


def rows_as_maps(runner: Runner, option: str, query: str) -> list[dict[str, Any]]:
    columns = reading_plan(runner, option, query, {}).columns
    return [dict(zip(columns, row, strict=True)) for row in runner.stream(query, {})]


def check_spelling(runner: Runner, cypher: str) -> None:
    """Raise if Cypher that matched nothing mentions a near miss of a name in the database."""
    text = _QUOTED_OR_COMMENT.sub(" ", cypher)
    for kind, mention in _MENTIONS.items():
        names = mention.findall(text)
        known = existing(runner, kind) if names else []
        for name in names:
            if name not in known and nearest(name, known, cutoff=0.75):
                raise unknown(kind, name, known)
