"""How hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """Compile on first use, cache on disk, and release the GIL while running."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
