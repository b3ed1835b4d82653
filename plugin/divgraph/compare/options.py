"""The options of a comparison."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from divgraph.base.options import NAME, NAMES, Kind, option
from divgraph.base.spelling import unknown
from divgraph.core.options import METHODS, SelectOptions, options_of
from divgraph.errors import InputError
from divgraph.rank.options import Names, RankOptions

BASELINE = "top"
FOR_ONE_LIST = ("method", "explain", "write", "owner", "owner_label")

_METHODS = replace(NAMES, from_cli=lambda typed: " ".join(typed).replace(",", " ").split())
_PATH = Kind("a path", lambda value: isinstance(value, str | PathLike))


@dataclass(frozen=True, kw_only=True)
class CompareOptions(RankOptions):
    methods: Names | None = option(_METHODS, f"Some of {', '.join(METHODS)}. Default: all.")
    coverage: str | None = option(NAME, "Measure how each list covers the values of this property.")
    report: str | PathLike[str] | None = option(_PATH, "Also write an HTML page to this file.")

    def __post_init__(self) -> None:
        if self.method is not None:
            raise InputError("To choose what is compared, give methods, not method.")
        for name in FOR_ONE_LIST:
            if getattr(self, name):
                raise InputError(f"{name} is an option of rank, which makes one list.")
        super().__post_init__()
        for method in self.methods or ():
            if method not in METHODS:
                raise unknown("method", method, METHODS)
        for name in self.given("diversity", "relevance", "w"):
            if not any(name in options_of(method) for method in self.methods or METHODS):
                raise InputError(f"Each of the methods would ignore {name}.")
        if self.report is not None:
            _check_file(Path(self.report).expanduser())

    def check_direction(self, scores_are_walked: bool) -> None:
        """One method that takes the direction is enough."""
        refusals = []
        for method in self.methods or METHODS:
            try:
                return self.for_method(method).check_direction(scores_are_walked)
            except InputError as error:
                refusals.append(error)
        raise refusals[0]

    def compared(self, embeddings: bool) -> list[str]:
        """The methods as given, or else all, led by the baseline and the default."""
        return [*dict.fromkeys(self.methods or (BASELINE, self.method_for(embeddings), *METHODS))]

    def for_method(self, method: str) -> SelectOptions:
        """What this method takes of the options, for a list that starts at the first pick."""
        common = SelectOptions(
            method=method,
            k=self.k and self.k + self.offset,
            max_per_group=self.max_per_group,
            direction=self.direction,
        )
        return replace(common, **self.given_to(method))


def _check_file(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"report must name a file, but {str(file)!r} is a folder.")
    if not file.parent.is_dir():
        raise InputError(f"report: there is no folder {str(file.parent)!r}.")
