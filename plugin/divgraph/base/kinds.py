"""The kinds of value that options take: how each is checked, converted and typed at a shell."""

import json
import math
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral, Real
from typing import Any

from divgraph.errors import InputError

MAX_LISTED = 10_000_000
MAX_WHOLE = 2**62  # So that a sum of two still fits one of Neo4j's integers.

_SURROGATE = re.compile("[\ud800-\udfff]")


def _unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Kind:
    """The values that an option takes."""

    wanted: str  # For messages and the manual: "a whole number of 1 or more".
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = _unchanged
    cli_type: Any = str
    from_cli: Callable[[Any], Any] = _unchanged
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> Any:
        if not self.accepts(value):
            raise InputError(f"{name} must be {self.wanted}, not {brief(value)}.")
        value = self.convert(value)
        for text in value if isinstance(value, tuple) else [value]:
            if isinstance(text, str) and (half := _SURROGATE.search(text)):
                raise InputError(f"{name} holds {half[0]!r}, which is only half a character.")
        return value


def is_number(value: Any) -> bool:
    # The usual types go first, as the test for Real is slow.
    real = isinstance(value, float | int | Real) and not isinstance(value, bool)
    try:
        return real and math.isfinite(value)
    except OverflowError:  # An integer that no float can hold.
        return False


class _Brief(reprlib.Repr):
    def repr_int(self, value: int, level: int) -> str:
        if value.bit_length() > 1_000:  # Python refuses to print some.
            return f"a number of {round(math.log10(abs(value))):,} digits, which is too large"
        return super().repr_int(value, level)


brief = _Brief().repr  # A value as a message shows it.


def is_list(value: Any) -> bool:
    is_single = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_single


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and value.strip() != ""


def _span(least: float, most: float) -> str:
    return f"of {least:,} or more" if most == math.inf else f"from {least:,} to {most:,}"


def whole(least: int, most: float = math.inf) -> Kind:
    return Kind(
        f"a whole number {_span(least, most)}",
        lambda value: (
            is_number(value) and isinstance(value, Integral) and least <= int(value) <= most
        ),
        lambda value: min(int(value), MAX_WHOLE),
        cli_type=int,
    )


def number(least: float, most: float = math.inf) -> Kind:
    return Kind(
        f"a number {_span(least, most)}",
        lambda value: is_number(value) and least <= value <= most,
        float,
        cli_type=float,
    )


def one_of(*choices: str) -> Kind:
    return Kind(
        f"one of {', '.join(choices)}",
        lambda value: isinstance(value, str) and value in choices,
        choices=choices,
    )


def _listed(values: Iterable[Any]) -> list[Any]:
    listed = list(islice(values, MAX_LISTED + 1))
    if len(listed) > MAX_LISTED:
        raise InputError(f"A list has more than {MAX_LISTED:,} items, which is the limit.")
    return listed


def _typed_nodes(typed: list[str]) -> Any:
    return json.loads(typed[0]) if len(typed) == 1 and typed[0][:1] in ("[", "{") else typed


FLAG = Kind("true or false", lambda value: isinstance(value, bool), cli_type=bool)
TEXT = Kind("a string", lambda value: isinstance(value, str))
NAME = Kind("a string that is not empty", _is_name)
NAMES = Kind(
    "a name or a list of names",
    lambda value: (
        _is_name(value)
        or (isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_name, value)))
    ),
    lambda value: (value,) if isinstance(value, str) else tuple(dict.fromkeys(value)),
    cli_type=list[str],
)
LIST = Kind("a list", is_list, _listed, cli_type=list[str])
NODES = replace(LIST, wanted="a list of nodes", from_cli=_typed_nodes)
MAP = Kind(
    "a map with string keys",
    lambda value: isinstance(value, Mapping) and all(isinstance(key, str) for key in value),
    from_cli=json.loads,
)
