"""Users' own Cypher, which is never edited: checked not to write, and for misspelled names."""

import re
from typing import Any

from divgraph.base.spelling import nearest, unknown
from divgraph.errors import InputError
from divgraph.store.names import NameKind, existing
from divgraph.store.runner import Parameters, Plan, Restart, Runner, T

REMEMBERED_PLANS = 1_000

_WRITING_OPERATOR = re.compile("Create|Merge|Set|Remove|Delete|Drop|Foreach|Transaction[AF]")
# Neo4j ends a message with the place of the fault, and the line of the statement that holds it.
_PLACE = re.compile(r" \(line \d+, column \d+ \(offset: .*", re.DOTALL)
_QUOTED_OR_COMMENT = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.DOTALL
)
_MENTIONS: dict[NameKind, re.Pattern[str]] = {
    "label": re.compile(r"\(\s*\w*\s*:\s*(\w+)"),
    "relationship type": re.compile(r"\[\s*\w*\s*:\s*(\w+)"),
    "property": re.compile(r"\bnode\.(\w+)"),
}
# What follows from a statement's text alone, so that each text is explained once.
_columns: dict[str, tuple[str, ...]] = {}
_validity: dict[str, bool] = {}


def columns_of(
    runner: Runner, option: str, statement: str, parameters: Parameters
) -> tuple[str, ...]:
    """The columns of a statement that holds a user's Cypher, which must not write."""
    if (columns := _columns.get(statement)) is None:
        plan = runner.explain(statement, parameters)
        if _writes(runner, plan):
            raise InputError(f"{option} must only read, but this one writes.")
        columns = _remember(_columns, statement, plan.columns)
    return columns


def check_predicate(runner: Runner, where: str, statement: str, parameters: Parameters) -> None:
    """Refuse a `where` that does not fit into our statement, without quoting the statement."""
    try:
        columns_of(runner, "where", statement, parameters)
    except InputError as error:
        cause, found = _PLACE.subn("", str(error))
        if not found:
            raise
        raise InputError(
            f"where must be a predicate on node, such as node.year > 2000, not {where!r}. {cause}"
        ) from error


def is_valid(runner: Runner, statement: str, parameters: Parameters) -> bool:
    """Whether Neo4j accepts the statement. The first refusal costs a new transaction."""
    if (valid := _validity.get(statement)) is None:
        try:
            runner.explain(statement, parameters)
        except InputError:
            _remember(_validity, statement, False)
            raise Restart from None
        valid = _remember(_validity, statement, True)
    return valid


def _remember(memory: dict[str, T], statement: str, value: T) -> T:
    if len(memory) >= REMEMBERED_PLANS:
        memory.clear()
    memory[statement] = value
    return value


def _writes(runner: Runner, plan: Plan) -> bool:
    if plan.writes is not None:
        return plan.writes
    procedures = (
        each.partition("(")[0] for name, each in plan.operators if "ProcedureCall" in name
    )
    return any(_WRITING_OPERATOR.search(name) for name, _ in plan.operators) or any(
        runner.explain(f"CALL {procedure}", {}).writes for procedure in procedures
    )


def rows_as_maps(runner: Runner, option: str, query: str) -> list[dict[str, Any]]:
    columns = columns_of(runner, option, query, {})
    return [dict(zip(columns, row, strict=True)) for row in runner.stream(query, {})]


def check_spelling(runner: Runner, cypher: str) -> None:
    """Raise if Cypher that matched nothing mentions a near miss of a name in the database."""
    # A plain name is the same name in backticks.
    text = _QUOTED_OR_COMMENT.sub(
        lambda m: m[0][1:-1] if re.fullmatch(r"`\w+`", m[0]) else " ", cypher
    )
    for kind, mention in _MENTIONS.items():
        names = mention.findall(text)
        known = existing(runner, kind) if names else []
        for name in names:
            if name not in known and nearest(name, known):
                raise unknown(kind, name, known)
