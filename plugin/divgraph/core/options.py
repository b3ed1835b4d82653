"""The options of a selection, whether its candidates come from arrays or from a database."""

from collections.abc import Iterable
from dataclasses import dataclass, make_dataclass, replace
from typing import Any

from divgraph.base.kinds import NAME, number, whole
from divgraph.base.options import Options, flag, group, option
from divgraph.base.spelling import unknown
from divgraph.core.methods import METHODS, OWN_OPTIONS, options_of
from divgraph.errors import InputError

MAX_K = 100_000

_OwnOptions: type[Options] = make_dataclass(
    "_OwnOptions",
    [(method, options, group(options)) for method, options in OWN_OPTIONS.items()],
    bases=(Options,),
    frozen=True,
    namespace={"__module__": __name__},
)


def known_method(name: str) -> str:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return name


@dataclass(frozen=True, kw_only=True)
class Tuning(Options):
    """The options that only some methods take."""

    diversity: float | None = option(number(0, 1), "From 0, the plain top k, to 1. Default: 0.5.")
    own: Options = group(_OwnOptions)

    def default_method(self, is_network: bool) -> str:
        if is_network or not self.given().keys() <= options_of("facility"):
            return "gender"
        return "facility"

    def taken_by(self, method: str) -> dict[str, Any]:
        return {name: value for name, value in self.given().items() if name in options_of(method)}


@dataclass(frozen=True, kw_only=True)
class SelectOptions(Options):
    """How the list is picked."""

    k: int = option(whole(0), "How many picks to return.", 10)
    offset: int = option(whole(0), "How many picks to skip first.", 0)
    method: str | None = option(
        replace(NAME, convert=known_method, choices=METHODS),
        f"One of {', '.join(METHODS)}. Default: gender for links, else facility.",
    )
    tuning: Tuning = group(Tuning)
    explain: bool = flag(
        "Say of each pick what it covers, what it replaces, and via which seed or pick it came."
    )

    def __post_init__(self) -> None:
        method = self.method or "gender"
        for name in self.tuning.given():
            if name not in options_of(method):
                takers = ", ".join(each for each in METHODS if name in options_of(each))
                raise InputError(f"Method {method!r} would ignore {name}, which is for {takers}.")

    @property
    def length(self) -> int:
        """How many picks to make, counting those that `offset` skips."""
        return self.k and self.k + self.offset

    def check_length(self, candidates: int) -> None:
        """A k above the number of candidates gives them all, so the limit is on the list."""
        if min(self.length, candidates) > MAX_K:
            raise InputError(f"k + offset is {self.length:,}; the limit is {MAX_K:,}.")


def check_direction(selections: Iterable[SelectOptions]) -> None:
    """For a direction with given scores: refuse it, unless some method walks that way."""
    for selection in selections:
        if selection.method in (None, "gender"):
            if selection.tuning.given().get("relevance") in ("pagerank", "divrank"):
                return
        elif "direction" in options_of(selection.method):
            return
    raise InputError(
        "direction has no effect here: the scores are given, and the method takes no directed walk."
    )
