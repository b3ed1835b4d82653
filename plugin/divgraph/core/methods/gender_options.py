"""The options of GenDeR as published."""

from dataclasses import dataclass

from divgraph.base.kinds import number, one_of
from divgraph.base.options import Options, option
from divgraph.errors import InputError


@dataclass(frozen=True, kw_only=True)
class OwnOptions(Options):
    relevance: str | None = option(
        one_of("given", "pagerank", "divrank"),
        "Run GenDeR as published, on this relevance: given, pagerank or divrank.",
        excludes=["diversity"],
    )
    w: float | None = option(
        number(0, 10**6),
        "Published GenDeR's weight on relevance. Default: 2.",
        excludes=["diversity"],
    )

    def __post_init__(self) -> None:
        if self.w is not None and self.relevance is None:
            raise InputError("w applies to GenDeR as published: name a relevance too.")
