"""The options of a selection, whether its candidates come from arrays or from a database."""

from dataclasses import dataclass
from typing import Any

from divgraph.base.options import NAME, Options, flag, number, one_of, option, whole
from divgraph.base.spelling import unknown
from divgraph.core.methods import METHODS, options_of
from divgraph.errors import InputError

__all__ = ["MAX_K", "METHODS", "SelectOptions", "options_of"]

MAX_K = 100_000


@dataclass(frozen=True, kw_only=True)
class SelectOptions(Options):
    k: int = option(whole(0), "How many picks to return.", 10)
    offset: int = option(whole(0), "How many picks to skip first.", 0)
    method: str | None = option(
        NAME, f"One of {', '.join(METHODS)}. Default gender, or mmr for embeddings."
    )
    diversity: float | None = option(number(0, 1), "From 0, the plain top k, to 1. Default 0.5.")
    relevance: str | None = option(
        one_of("given", "pagerank", "divrank"),
        "Run GenDeR as published, on this relevance: given, pagerank or divrank.",
    )
    w: float | None = option(number(0, 10**6), "Published GenDeR's weight on relevance. Default 2.")
    direction: str | None = option(one_of("both", "out"), "Which way walks go: both or out.")
    max_per_group: int | None = option(whole(1), "The most picks for one value of the group.")
    explain: bool = flag("List the candidates that each pick covers.")

    def __post_init__(self) -> None:
        if self.method is not None:
            self._check_method(self.method)
        if self.relevance is not None and self.diversity is not None:
            raise InputError(
                "Give relevance or diversity, not both: naming relevance runs GenDeR as "
                "published, which has no diversity."
            )
        if self.w is not None and self.relevance is None:
            raise InputError("w applies to GenDeR as published: name a relevance too.")

    def check_length(self, candidates: int) -> None:
        """A k above the number of candidates gives them all, so the limit is on the list."""
        if self.k and min(self.k + self.offset, candidates) > MAX_K:
            raise InputError(f"k + offset is {self.k + self.offset:,}; the limit is {MAX_K:,}.")

    def check_direction(self, scores_are_walked: bool) -> None:
        """Refuse a direction if neither the scores nor the method come from a walk."""
        if self.direction is None or scores_are_walked:
            return
        if self.method in (None, "gender"):
            walks = self.relevance in ("pagerank", "divrank")
        else:
            walks = "direction" in options_of(self.method)
        if not walks:
            raise InputError(
                "direction has no effect here: the scores are given, and the method takes no "
                "directed walk."
            )

    def method_for(self, embeddings: bool) -> str:
        return self.method or ("mmr" if embeddings and self.relevance is None else "gender")

    def given_to(self, method: str) -> dict[str, Any]:
        """The options that are set, of those that this method takes."""
        values = ((name, getattr(self, name)) for name in options_of(method))
        return {name: value for name, value in values if value is not None}

    def _check_method(self, method: str) -> None:
        if method not in METHODS:
            raise unknown("method", method, METHODS)
        for name in ("diversity", "relevance", "w"):
            if getattr(self, name) is not None and name not in options_of(method):
                takers = ", ".join(each for each in METHODS if name in options_of(each))
                raise InputError(f"Method {method!r} would ignore {name}, which is for {takers}.")
