"""How long jobs report their progress."""

from collections.abc import Callable

# Called with the name of a step, how much of it is done, and its total where that is known.
Progress = Callable[[str, int, int | None], None]


def silent(step: str, done: int, total: int | None) -> None:
    """The progress of a job that nobody watches."""
