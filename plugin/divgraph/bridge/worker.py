"""Serving procedure calls, whose Cypher runs in the caller's transaction."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import count
from typing import Any

from divgraph.bridge.pipe import Pipe
from divgraph.errors import DivGraphError, InputError
from divgraph.store.runner import Index, Parameters, Plan, Row, Runner, T
from divgraph.store.schema import constraints

# `divgraph.AREA.VERB` is the function VERB in the area's module.
_MODULES = {
    "bridge": "divgraph.bridge.procedures",
    "rank": "divgraph.rank.procedures",
    "topics": "divgraph.topics.procedures",
}
_MAX_NESTING = 8


def serve(pipe: Pipe, name: str, arguments: list[Any], nesting: int = 0) -> None:
    """Run one call, and end its conversation with the rows or the error."""
    try:
        if nesting > _MAX_NESTING:
            raise InputError(f"Queries may call divgraph at most {_MAX_NESTING} levels deep.")
        area, verb = name.split(".")
        procedure = getattr(import_module(_MODULES[area]), verb)
        pipe.send("done", list(procedure(CallersTransaction(pipe, nesting), *arguments)))
    except DivGraphError as error:
        pipe.send("error", str(error), None)
    except Exception as error:
        message = f"{type(error).__name__}: {error}. The server's log has the traceback."
        pipe.send("error", message, traceback.format_exc())


class CallersTransaction(Runner):
    """The runner of a procedure call, and its database: there is just this one transaction."""

    def __init__(self, pipe: Pipe, nesting: int) -> None:
        self._pipe = pipe
        self._nesting = nesting
        self._cursors = count()

    def read(self, work: Callable[[Runner], T]) -> T:
        return work(self)

    def write(self, work: Callable[[Runner], T], unique: str | None = None) -> T:
        if unique is not None and unique not in self._ask("unique")[0]:
            raise DivGraphError(
                "This database lacks a constraint of divgraph's schema.cypher, which a procedure "
                f"cannot create. Run this once, then call again:\n{constraints()[unique]};\n"
            )
        return work(self)

    def stream(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        return self._run(statement, parameters, None)

    def stream_ids(
        self, statement: str, parameters: Parameters, columns: Sequence[str]
    ) -> Iterator[Row]:
        return self._run(statement, parameters, columns)

    def explain(self, statement: str, parameters: Parameters) -> Plan:
        columns, writes, operators = self._ask("explain", statement, parameters)
        return Plan(tuple(columns), writes, operators)

    def indexes(self) -> list[Index]:
        [rows] = self._ask("indexes")
        return [Index(*row) for row in rows]

    def _run(
        self, statement: str, parameters: Parameters, columns: Sequence[str] | None
    ) -> Iterator[Row]:
        cursor = next(self._cursors)
        rows, more = self._ask("run", cursor, statement, parameters, columns)
        return self._batches(cursor, rows) if more else iter(rows)

    def _batches(self, cursor: int, rows: list[Row]) -> Iterator[Row]:
        yield from rows
        more = True
        while more:
            rows, more = self._ask("more", cursor)
            yield from rows

    def _ask(self, *request: Any) -> list[Any]:
        self._pipe.send(*request)
        while True:
            match self._pipe.receive():
                case ["call", name, arguments]:  # The statement itself calls divgraph.
                    serve(self._pipe, name, arguments, self._nesting + 1)
                case ["refused", message]:
                    raise InputError(f"Neo4j refused the query: {message}")
                case [_, *answer]:
                    return answer
