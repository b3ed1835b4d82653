"""Cutting work into batches: `batched` for any iterable, and `slices` for the rows of arrays."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, and then the rest."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def slices(count: int, size: int) -> list[slice]:
    """Slices of `size` positions, and then the rest, that together cover `count` positions."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
