"""The options of a selection, whether its candidates come from arrays or from a database."""

from dataclasses import dataclass, field

from divgraph.options import FLAG, NAME, Options, number, one_of, option, whole

MAX_K = 100_000


@dataclass(frozen=True, kw_only=True)
class SelectOptions(Options):
    k: int = field(default=10, metadata=option(whole(0), "How many picks to return."))
    offset: int = field(default=0, metadata=option(whole(0), "How many picks to skip first."))
    method: str | None = field(
        default=None, metadata=option(NAME, "The algorithm: gender, or mmr for embeddings.")
    )
    diversity: float | None = field(
        default=None, metadata=option(number(0, 1), "From 0, the plain top k, to 1. Default 0.5.")
    )
    relevance: str | None = field(
        default=None,
        metadata=option(
            one_of("given", "pagerank", "divrank"),
            "Run GenDeR as published, on this relevance: given, pagerank or divrank.",
        ),
    )
    w: float | None = field(
        default=None,
        metadata=option(number(0), "Published GenDeR's weight on relevance. Default 2."),
    )
    direction: str | None = field(
        default=None, metadata=option(one_of("both", "out"), "Which way walks go: both or out.")
    )
    max_per_group: int | None = field(
        default=None, metadata=option(whole(1), "The most picks for one value of the group.")
    )
    explain: bool = field(
        default=False, metadata=option(FLAG, "List the candidates that each pick covers.")
    )
