"""The settings and limits that arrays and databases share. Imports no numeric library."""

from collections.abc import Sequence
from typing import Any

from divgraph.errors import InputError
from divgraph.options import one_of

VARIANT = one_of("extended", "identity", "mds", "margin")
MIN_ACCURACY = 0.86
MAX_TOPICS = 5_000
MAX_WEIGHTS = 500_000_000


def check_size(topics: Sequence[Any], features: int) -> None:
    if len(topics) < 2:
        found = f"one class, {topics[0]!r}" if topics else "none with a weight above zero"
        raise InputError(f"A fit needs examples of two topics or more; there is {found}.")
    if len(topics) > MAX_TOPICS:
        raise InputError(
            f"A model holds at most {MAX_TOPICS:,} topics; the examples have {len(topics):,}."
        )
    if len(topics) * features > MAX_WEIGHTS:
        raise InputError(
            f"A model holds at most {MAX_WEIGHTS:,} weights, one for each feature and topic; "
            f"there are {features:,} features and {len(topics):,} topics."
        )
