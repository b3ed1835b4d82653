"""The settings and limits that arrays and databases share. Imports no numeric library."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from divgraph.base.kinds import one_of
from divgraph.errors import InputError

Variant = Literal["extended", "identity", "mds", "margin"]
VARIANT = one_of(*get_args(Variant))
MIN_ACCURACY = 0.86  # Empirical, like the constants of extended.py.
MAX_TOPICS = 5_000
MAX_WEIGHTS = 500_000_000
# The large-margin solver holds about 30 matrices of topics by topics, and 6 of examples by topics.
MAX_MARGIN_TOPICS = 2_000
MAX_MARGIN_PAIRS = 50_000_000


def check_model_size(topics: Sequence[Any], features: int) -> None:
    if len(topics) < 2:
        raise InputError(
            f"A fit needs examples of two topics or more; there is one class, {topics[0]!r}."
        )
    if len(topics) > MAX_TOPICS:
        raise InputError(
            f"A model holds at most {MAX_TOPICS:,} topics; the examples have {len(topics):,}."
        )
    if len(topics) * features > MAX_WEIGHTS:
        raise InputError(
            f"A model holds at most {MAX_WEIGHTS:,} weights, one for each feature and topic; "
            f"there are {features:,} features and {len(topics):,} topics."
        )


def check_margin_size(topics: int, examples: int) -> None:
    if topics > MAX_MARGIN_TOPICS or topics * examples > MAX_MARGIN_PAIRS:
        raise InputError(
            f"The variant 'margin' takes at most {MAX_MARGIN_TOPICS:,} topics, and "
            f"{MAX_MARGIN_PAIRS:,} examples times topics; there are {topics:,} topics and "
            f"{examples:,} examples. The other variants take more."
        )
