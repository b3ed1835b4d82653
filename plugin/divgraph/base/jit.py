"""How hot loops are compiled."""

# Numba's cache and its settings have no types.
# mypy: allow-untyped-calls, disable-error-code="attr-defined"

import os
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """Compile on first use, cache on disk if possible, and release the GIL while running."""
    return _compiled(function)


def compiled_in_any_order(function: F) -> F:
    """Like `compiled`, but sums may be reordered, so that the processor adds several at once."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def _compiled(function: F, **options: Any) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # This is what `cache=True` does, except that it fails where nothing can be written.
    with suppress(RuntimeError, OSError):
        dispatcher._cache = _cache_for(function)
    return cast(F, dispatcher)


class _OptionalCache(FunctionCache):
    """A full disk, or another user's files, cost only the time to compile again."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(*arguments)

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def _cache_for(function: Callable[..., object]) -> FunctionCache:
    try:
        return _OptionalCache(function)
    except RuntimeError:  # None of the folders that Numba tries can be written.
        # A cache reads this setting only when it is made, so the user's is put back at once.
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_private_temporary_folder())
        try:
            return _OptionalCache(function)
        finally:
            numba.config.CACHE_DIR = before


def _private_temporary_folder() -> Path:
    """The same for each process of this user. Numba runs what it finds, so only they may write."""
    if sys.platform == "win32":  # Each user has a temporary folder of their own.
        return Path(tempfile.gettempdir(), "divgraph-cache")
    folder = Path(tempfile.gettempdir(), f"divgraph-cache-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.geteuid() or status.st_mode != stat.S_IFDIR | 0o700:
        raise PermissionError(f"{folder} is not private.")
    return folder
