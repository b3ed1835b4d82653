"""The errors that divgraph raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class DivGraphError(Exception):
    """The root of every error that divgraph raises."""


class InputError(DivGraphError, ValueError):
    """An option, a value or a file that cannot be used. Nothing has been written."""


class MissingExtraError(DivGraphError, ImportError):
    """A feature whose optional dependencies are not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a failure names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which comes with divgraph's {extra!r} extra. "
            f'In the divgraph folder, run: pip install ".[{extra}]"'
        ) from error
