"""Candidates from a label or a query, and the filters on any candidates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from divgraph.errors import InputError
from divgraph.store.names import quoted, require
from divgraph.store.query_text import as_subquery, check_spelling, reading_plan
from divgraph.store.relationships import Ids
from divgraph.store.runner import Parameters, Runner
from divgraph.store.values import collected

MAX_CANDIDATES = 10_000_000


class Columns(NamedTuple):
    """Candidates as the database gives them. An empty list stands for a missing value."""

    ids: list[int] | Ids
    scores: list[Any] | None = None
    groups: list[Any] | None = None


def with_label(
    runner: Runner, label: str, score: str | None, where: str | None, parameters: Parameters
) -> Columns:
    statement = f"""
        MATCH (node:{quoted(label)}) {_where(where)}
        WITH node LIMIT {MAX_CANDIDATES + 1}
        RETURN collect(id(node)), {collected(score and f"node.{quoted(score)}")}
        """
    found = Columns(*_filtered(runner, statement, where, parameters))
    check_size(len(found.ids))
    return found


def from_query(runner: Runner, query: str, parameters: Parameters, grouped: bool) -> Columns:
    columns = reading_plan(runner, "query", query, parameters).columns
    if "node" not in columns:
        returned = ", ".join(columns) or "nothing"
        raise InputError(f"query must return a column named node, but it returns {returned}.")
    prefix, body = as_subquery(query)
    # Lists that are past the limit stay on the server.
    statement = f"""{prefix}
        CALL () {{ {body} }}
        WITH * LIMIT {MAX_CANDIDATES + 1}
        WITH collect(CASE WHEN node IS :: NODE NOT NULL THEN id(node) ELSE -1 END) AS ids,
             {collected("score" if "score" in columns else None)} AS scores,
             {collected("`group`" if grouped and "group" in columns else None)} AS groups
        RETURN size(ids), CASE WHEN size(ids) <= {MAX_CANDIDATES} THEN [ids, scores, groups] END
        """
    [(count, row)] = runner.stream(statement, parameters)
    check_size(count)
    ids = row[0]
    if -1 in ids:
        number = ids.index(-1) + 1
        raise InputError(f"query must return nodes as node, but its row {number} holds none.")
    if not ids:
        check_spelling(runner, query)
    return Columns(*row)


def admitted(
    runner: Runner, ids: Sequence[int], label: str | None, where: str | None, parameters: Parameters
) -> list[int]:
    """Those of the nodes that have the label and meet the predicate."""
    # SKIP 0 keeps the planner from starting at the label or at an index of the predicate.
    statement = f"""
        UNWIND $divgraph_ids AS divgraph_id
        MATCH (node) WHERE id(node) = divgraph_id
        WITH node SKIP 0 {"" if label is None else f"WHERE node:{quoted(label)}"}
        WITH node {_where(where)}
        RETURN collect(id(node))
        """
    kept: list[int] = _filtered(runner, statement, where, {**parameters, "divgraph_ids": ids})[0]
    if not kept:
        require(runner, "label", label)
    return kept


def count_nodes(runner: Runner, label: str) -> int:
    count: int = runner.one(f"MATCH (node:{quoted(label)}) RETURN count(node)")[0]
    if count == 0:
        require(runner, "label", label)
    return count


def check_size(candidates: int) -> None:
    if candidates > MAX_CANDIDATES:
        raise InputError(
            f"There are more than {MAX_CANDIDATES:,} candidates, which is the limit. "
            "Narrow them with where or with a query."
        )


def _filtered(
    runner: Runner, statement: str, where: str | None, parameters: Parameters
) -> Sequence[Any]:
    if where is not None:
        reading_plan(runner, "where", statement, parameters)
    [row] = runner.stream(statement, parameters)
    if where is not None and not row[0]:
        check_spelling(runner, where)
    return row


def _where(predicate: str | None) -> str:
    return "" if predicate is None else f"WHERE ({predicate}\n)"
