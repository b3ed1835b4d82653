"""Serving procedure calls, whose Cypher runs in the caller's transaction."""

import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import count
from typing import Any

from divgraph.base.options import Options, camel_case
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
_REFUSED = "Neo4j refused the query: "
# A string as `repr` shows it, or a name as Cypher does. An apostrophe opens neither.
_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`)"""
_UNKNOWN_OPTION = re.compile(f"There is no option {_QUOTED}")


class _Preempted(BaseException):
    """Java has given this process to another call. No handler of the old one may catch this."""

    def __init__(self, call: list[Any]) -> None:
        self.call = call


def serve_forever(pipe: Pipe) -> None:
    call = None
    while True:
        try:
            _serve(pipe, *(call or pipe.receive()[1:]))
            call = None
        except _Preempted as preempted:
            call = preempted.call


def _serve(
    pipe: Pipe, name: str, columns: list[str], arguments: list[Any], nesting: int = 0
) -> None:
    """Run one call, and end its conversation with the rows or the error."""
    try:
        if nesting > _MAX_NESTING:
            raise InputError(f"Queries may call divgraph at most {_MAX_NESTING} levels deep.")
        area, verb = name.split(".")
        procedure = getattr(import_module(_MODULES[area]), verb)
        rows = procedure(CallersTransaction(pipe, nesting), *arguments)
        pipe.send("done", [[row.get(column) for column in columns] for row in rows])
    except DivGraphError as error:
        pipe.send("error", _sendable(_in_camel_case(str(error), arguments)), None)
    except Exception as error:
        message = f"{type(error).__name__}: {error}. The server's log has the traceback."
        pipe.send("error", _sendable(message), _sendable(traceback.format_exc()))


def _sendable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _in_camel_case(message: str, arguments: list[Any]) -> str:
    """Spell the options in a message as Cypher does, and leave the user's and Neo4j's words."""
    names = _option_names(Options)
    if unknown := _UNKNOWN_OPTION.match(message):  # The rest suggests options, quoted or not.
        return unknown[0] + re.sub(
            r"\w+",
            lambda word: camel_case(word[0]) if word[0] in names else word[0],
            message[unknown.end() :],
        )
    config = next((each for each in arguments if isinstance(each, dict)), {})
    # A message about an option that was given in both spellings must show both.
    names -= {name for name in config if camel_case(name) in config}
    # A message may show a predicate or a property's name without quotes, but never starts so.
    texts = [each for each in (*arguments, *config.values()) if isinstance(each, str)]

    def respell(word: re.Match[str]) -> str:
        is_option = word[0] in names and (
            word.start() == 0 or not any(word[0] in text for text in texts)
        )
        return camel_case(word[0]) if is_option else word[0]

    ours, refused, neo4js = message.partition(_REFUSED)
    return re.sub(rf"{_QUOTED}|\w+", respell, ours) + refused + neo4js


def _option_names(options: type[Options]) -> set[str]:
    own = set(options.declared())
    return own.union(*map(_option_names, options.__subclasses__()))


class CallersTransaction(Runner):
    """The runner of a procedure call, and its database: there is just this one transaction."""

    def __init__(self, pipe: Pipe, nesting: int) -> None:
        self._pipe = pipe
        self._nesting = nesting
        self._cursors = count()
        self._preempted: list[Any] | None = None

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

    def indexes(self, names: Sequence[str] | None = None) -> list[Index]:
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
        if self._preempted:  # A `finally` must not run its statement for the next caller.
            raise _Preempted(self._preempted)
        self._pipe.send(*request)
        try:
            return self._await_answer()
        except _Preempted as preempted:
            self._preempted = preempted.call
            raise

    def _await_answer(self) -> list[Any]:
        while True:
            match self._pipe.receive():
                case ["call", *call]:
                    raise _Preempted(call)
                case ["nested", name, columns, arguments]:  # The statement itself calls divgraph.
                    _serve(self._pipe, name, columns, arguments, self._nesting + 1)
                case ["refused", message]:
                    raise InputError(_REFUSED + message)
                case [_, *answer]:
                    return answer
