"""What to say of a name that does not exist: its near spelling, or else the valid names."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from heapq import nsmallest

from divgraph.errors import InputError

LISTED_NAMES = 40
_PLAIN_NAME = re.compile(r"[\w-]+")


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name of which `name` is a near spelling, if any. Letter case does not count."""
    typed = name.casefold().lstrip("-")
    likeness = {each: _likeness(typed, each.casefold().lstrip("-")) for each in known}
    return max(sorted(filter(likeness.get, likeness)), key=likeness.__getitem__, default=None)


def _likeness(typed: str, known: str) -> float:
    """The share of letters that match, or 0 if one is no plausible slip for the other."""
    if not len(known) / 2 <= len(typed) <= 2 * len(known):
        return 0
    share = SequenceMatcher(None, typed, known).ratio()
    letters = iter(known)
    shortened = len(typed) > 2 and typed[0] == known[0] and all(each in letters for each in typed)
    shuffled = set(typed) == set(known) and abs(len(typed) - len(known)) <= 1
    return share if share >= 0.75 or shortened or shuffled else 0


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with its near spelling or else the valid names."""
    return InputError(f"There is no {kind} {name!r}.{hint(name, known)}")


def hint(name: str, known: Iterable[str]) -> str:
    """The sentence that follows the refusal of a name, with a space before it."""
    valid = set(known) - {name}
    if suggestion := nearest(name, valid):
        return f" The nearest is {suggestion!r}."
    listed = [
        each if _PLAIN_NAME.fullmatch(each) else repr(each)
        for each in nsmallest(LISTED_NAMES, valid)
    ]
    more = f" and {len(valid) - len(listed):,} more" if len(valid) > len(listed) else ""
    return f" Valid: {', '.join(listed)}{more}." if valid else ""
