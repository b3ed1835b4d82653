"""Cutting work into batches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, and then the rest."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])
