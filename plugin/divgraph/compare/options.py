"""The options of a comparison."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from divgraph.base.kinds import NAME, NAMES, Kind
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
_PATH = Kind("a path", lambda value: isinstance(value, str | PathLike))


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ProblemOptions):
    selection: SelectOptions = group(SelectOptions, only=["k", "offset"])
    tuning: Tuning = group(Tuning)
    methods: Names | None = option(_METHODS, f"Some of {', '.join(METHODS)}. Default: all.")
    coverage: str | None = option(NAME, "Measure how each list covers the values of this property.")
    report: str | PathLike[str] | None = option(_PATH, "Also write an HTML page to this file.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_tuning(self.tuning)
        for name in self.tuning.given():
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

    def for_method(self, method: str) -> SelectOptions:
        """What this method takes of the options, for a list that starts at the first pick."""
        common = {"method": method, "k": self.selection.length}
        return SelectOptions.of(common, self.tuning.taken_by(method))


def _check_file(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"report must name a file, but {str(file)!r} is a folder.")
    if not file.parent.is_dir():
        raise InputError(f"report: there is no folder {str(file.parent)!r}.")
