"""The errors that divgraph raises, and the wording that they share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class DivGraphError(Exception):
    """The root of every error that divgraph raises."""


class InputError(DivGraphError, ValueError):
    """An option, a value or a file that cannot be used. Nothing has been written."""


class MissingExtraError(DivGraphError, ImportError):
    """A feature whose optional dependencies are not installed."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    """The known name that is spelled most like `name`, whatever the letter case."""
    by_folded = {each.casefold(): each for each in known}
    matches = get_close_matches(name.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    suggestion = nearest(name, known)
    hint = f" The nearest is {suggestion!r}." if suggestion else ""
    return InputError(f"There is no {kind} {name!r}.{hint}")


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
