"""The options of a comparison."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from divgraph.base.kinds import LIST, NAME, NAMES, NODES, Kind, is_list, number
from divgraph.base.options import group, option
from divgraph.core.methods import METHODS, options_of
from divgraph.core.options import SelectOptions, Tuning, known_method
from divgraph.errors import InputError
from divgraph.rank.options import Names, ProblemOptions, RankOptions

BASELINE = "top"

_METHODS = replace(
    NAMES,
    convert=lambda names: tuple(map(known_method, NAMES.convert(names))),
    from_cli=lambda typed: " ".join(typed).replace(",", " ").split(),
    choices=METHODS,
)
_DIVERSITY = number(0, 1)


def _diversities(value: Any) -> float | tuple[float, ...]:
    if not is_list(value):
        return float(value)
    values = [_DIVERSITY.check("Each diversity", each) for each in LIST.convert(value)]
    if not values:
        raise InputError("diversity must hold at least one number.")
    return tuple(dict.fromkeys(values))


def _typed_diversities(typed: list[str]) -> Any:
    words = " ".join(typed).strip("[]").replace(",", " ").split()
    try:
        return float(words[0]) if len(words) == 1 else [float(word) for word in words]
    except ValueError:
        return " ".join(typed)  # The check refuses it, in the usual words.


_DIVERSITIES = Kind(
    f"{_DIVERSITY.wanted}, or a list of them",
    lambda value: is_list(value) or _DIVERSITY.accepts(value),
    _diversities,
    cli_type=list[str],
    from_cli=_typed_diversities,
)
_PATH = Kind("a path", lambda value: isinstance(value, str | PathLike))


class Variant(NamedTuple):
    """What one row of the table stands for."""

    method: str
    diversity: float | None = None  # None where it is not varied.


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ProblemOptions):
    selection: SelectOptions = group(SelectOptions, only=["k", "offset"])
    tuning: Tuning = group(Tuning, without=["diversity"])
    diversity: float | Iterable[float] | None = option(
        _DIVERSITIES, "From 0, the plain top k, to 1. Several give a row for each method and value."
    )
    methods: Names | None = option(_METHODS, f"Some of {', '.join(METHODS)}. Default: all.")
    coverage: str | None = option(NAME, "Measure how each list covers the values of this property.")
    relevant: Iterable[Any] | None = option(
        NODES, "The nodes that a list should find. Only the measures see them."
    )
    report: str | PathLike[str] | None = option(_PATH, "Also write an HTML page to this file.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_tuning(self.tuning)
        for name in [*self.tuning.given(), *["diversity"] * (self.diversity is not None)]:
            if not any(name in options_of(method) for method in self.methods or METHODS):
                raise InputError(f"Each of the methods would ignore {name}.")
        if self.report is not None:
            _check_file(Path(self.report).expanduser())

    @classmethod
    def refusal(cls, name: str) -> InputError:
        if name == "method":
            return InputError("To choose what is compared, give methods, not method.")
        if name in RankOptions.declared():
            return InputError(f"{name} is an option of rank, which makes one list.")
        return super().refusal(name)

    def compared(self) -> list[str]:
        """The methods as given, or else all, led by the baseline and the default."""
        default = self.tuning.default_method(not (self.links.embedding or self.links.topics))
        return [*dict.fromkeys(self.methods or (BASELINE, default, *METHODS))]

    @property
    def diversities(self) -> tuple[float, ...]:
        """The values to try, if `diversity` is a list."""
        return self.diversity if isinstance(self.diversity, tuple) else ()

    def variants(self, diversities: Sequence[float] = ()) -> list[Variant]:
        """Each method at each diversity, or just once if it takes none."""
        values = diversities or self.diversities
        return [
            Variant(method, value)
            for method in self.compared()
            for value in (values if values and "diversity" in options_of(method) else [None])
        ]

    def for_variant(self, variant: Variant) -> SelectOptions:
        """What its method takes of the options, for a list that starts at the first pick."""
        method, diversity = variant
        taken = self.tuning.taken_by(method)
        if diversity is not None:
            # Options that rule out diversity make way for it.
            declared = Tuning.declared()
            taken = {key: taken[key] for key in taken if "diversity" not in declared[key].excludes}
            taken["diversity"] = diversity
        elif "diversity" in options_of(method) and not self.diversities:
            taken["diversity"] = self.diversity
        return SelectOptions.of({"method": method, "k": self.selection.length}, taken)


def _check_file(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"report must name a file, but {str(file)!r} is a folder.")
    if not file.parent.is_dir():
        raise InputError(f"report: there is no folder {str(file.parent)!r}.")
