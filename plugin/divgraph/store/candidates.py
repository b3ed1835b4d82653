"""Candidates from a label or a query, and the filters on any candidates."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from divgraph.base.batching import batched
from divgraph.errors import InputError
from divgraph.store.names import quoted, require
from divgraph.store.nodes import NO_NODE, USERS_ID, ids_of, users_ids
from divgraph.store.ownership import own_node
from divgraph.store.query_text import check_predicate, check_spelling, columns_of, is_valid
from divgraph.store.relationships import Ids
from divgraph.store.runner import NOT_A_NODE, Parameters, Row, Runner
from divgraph.store.values import ROW_VALUES, as_columns, collected, in_part, parts

MAX_CANDIDATES = 10_000_000


class Columns(NamedTuple):
    """Candidates as the database gives them. The id of one that does not count is NO_NODE."""

    ids: list[int] | Ids
    scores: list[Any] | None = None
    groups: list[Any] | None = None


def with_label(
    runner: Runner, label: str, score: str | None, where: str | None, parameters: Parameters
) -> Columns:
    """The nodes that have the label and meet the predicate, in no particular order."""
    nodes = f"MATCH (node:{quoted(label)})"
    columns = collected("id(node)", score and f"node.{quoted(score)}")
    statement = f"{nodes} {users_nodes(where)} WITH node LIMIT {ROW_VALUES} {columns}"
    ids, scores = filtered(runner, statement, where, parameters)
    if len(ids) == ROW_VALUES:
        statement = (
            f"{nodes} {users_nodes(where)} WITH node LIMIT {MAX_CANDIDATES + 1} RETURN count(*)"
        )
        [count] = filtered(runner, statement, where, parameters)
        check_candidate_count(count)
        statement = f"{nodes} {users_nodes(where, in_part('node'))} {columns}"
        pages = [
            filtered(runner, statement, where, {**parameters, **part})
            for part in parts(count // ROW_VALUES + 1)
        ]
        ids, scores = (
            [*chain(*(each or () for each in lists))] for lists in zip(*pages, strict=True)
        )
    check_candidate_count(len(ids))
    if not ids:
        require(runner, "label", label)
        check_spelling(runner, where or "")
    return Columns(ids, None if score is None else scores)


def from_query(runner: Runner, query: str, parameters: Parameters, grouped: bool) -> Columns:
    returned = columns_of(runner, "query", query, parameters)
    if "node" not in returned:
        listed = ", ".join(returned) or "nothing"
        raise InputError(f"query must return a column named node, but it returns {listed}.")
    wanted = ["node", "score", "group"] if grouped else ["node", "score"]
    names = [name for name in wanted if name in returned]
    if (rows := runner.stream_ids(query, parameters, names)) is not None:
        ids, *others = _limited(rows, len(names))
        _check_nodes(ids)
        ids = users_ids(runner, ids)
    elif is_valid(runner, statement := _collecting(query, names), parameters):
        [(count, columns)] = runner.stream(statement, parameters)
        check_candidate_count(count)
        ids, *others = columns
        _check_nodes(ids)
    else:
        ids, *others = _whole_rows(runner, query, parameters, [*map(returned.index, names)])
    if not ids:
        check_spelling(runner, query)
    found = dict(zip(names[1:], others, strict=True))
    return Columns(ids, found.get("score"), found.get("group"))


def _collecting(query: str, names: Sequence[str]) -> str:
    """A statement around the query that sends only the named columns, each as one list."""
    # Lists of rows would take twice the heap. Separate lists stay in step on all runtimes but the
    # parallel one, and a query that asks for that one cannot stand inside CALL.
    lists = [
        f"collect(CASE WHEN node IS :: NODE NOT NULL THEN {USERS_ID} ELSE {NOT_A_NODE} END)",
        *(f"collect(coalesce({quoted(name)}, []))" for name in names[1:]),
    ]
    # Lists that are past the limit stay on the server.
    return f"""
        CALL () {{ {query.rstrip().rstrip(";")}
        }}
        WITH * LIMIT {MAX_CANDIDATES + 1}
        WITH count(*) AS count, [{", ".join(lists)}] AS columns
        RETURN count, CASE WHEN count <= {MAX_CANDIDATES} THEN columns END
        """


def _whole_rows(
    runner: Runner, query: str, parameters: Parameters, places: Sequence[int]
) -> list[list[Any]]:
    """The columns at these places, from a query that runs by itself and sends whole nodes."""
    rows = (
        [_element_id(row[places[0]]), *(row[place] for place in places[1:])]
        for row in runner.stream(query, parameters)
    )
    element_ids, *columns = _limited(rows, len(places))
    _check_nodes(element_ids)
    return [[NO_NODE if id is None else id for id in ids_of(runner, element_ids)], *columns]


def _element_id(value: Any) -> Any:
    return value.element_id if hasattr(value, "labels") else NOT_A_NODE


def _limited(rows: Iterator[Row], width: int) -> list[list[Any]]:
    columns = as_columns(islice(rows, MAX_CANDIDATES + 1), width)
    check_candidate_count(len(columns[0]))
    return columns


def _check_nodes(ids: list[Any]) -> None:
    if NOT_A_NODE in ids:
        number = ids.index(NOT_A_NODE) + 1
        raise InputError(f"query must return nodes as node, but its row {number} holds none.")


def admitted(
    runner: Runner, ids: Sequence[int], label: str | None, where: str | None, parameters: Parameters
) -> list[int]:
    """Those of the nodes that have the label and meet the predicate, in no particular order."""
    # SKIP 0 keeps the planner from starting at the label or at an index of the predicate.
    statement = f"""
        UNWIND $divgraph_ids AS divgraph_id
        MATCH (node) WHERE id(node) = divgraph_id
        WITH node SKIP 0 {"" if label is None else f"WHERE node:{quoted(label)}"}
        WITH node {users_nodes(where)}
        RETURN collect(id(node))
        """
    kept: list[int] = []
    for batch in batched(ids, ROW_VALUES) if ids else [[]]:  # With no ids, still check `where`.
        kept += filtered(runner, statement, where, {**parameters, "divgraph_ids": batch})[0]
    if not kept:
        require(runner, "label", label)
    return kept


def count_nodes(runner: Runner, label: str) -> int:
    count: int = runner.one(f"MATCH (node:{quoted(label)}) RETURN count(node)")[0]
    if count == 0:
        require(runner, "label", label)
    return count


def check_candidate_count(candidates: int) -> None:
    if candidates > MAX_CANDIDATES:
        raise InputError(
            f"There are more than {MAX_CANDIDATES:,} candidates, which is the limit. "
            "Narrow them with where or with a query."
        )


def filtered(runner: Runner, statement: str, where: str | None, parameters: Parameters) -> Row:
    if where is None:
        return runner.one(statement, **parameters)
    check_predicate(runner, where, statement, parameters)
    [row] = runner.stream(statement, parameters)
    return row


def users_nodes(predicate: str | None, *others: str) -> str:
    """The clause that keeps the user's nodes that meet these."""
    theirs = [] if predicate is None else [f"({predicate}\n)"]
    return "WHERE " + " AND ".join([*others, f"NOT {own_node('node')}", *theirs])
