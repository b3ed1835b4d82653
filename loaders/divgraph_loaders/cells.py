"""The values in a table's cells, as people write them. A bad one raises ValueError."""

import ast
import math
import re
import reprlib
import unicodedata
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from typing import Any

from divgraph.base.kinds import is_list

_MISSING = {"", "\\n", "n/a", "#n/a", "na", "nan", "null", "none", "-"}
# What follows a comma and yet belongs to the name before it.
_SUFFIX = re.compile(
    r"(?:[JjSs]n?r|[JS]R(?=\.)|II|III|IV|Ph\.?D|Inc|Ltd)\.?"  # JR, with no point, is a name.
    r"|\d+(?:st|nd|rd|th) (?:Baron|Duke|Earl|Marquess|Prince|Viscount).*"
    r"|(?:Count|Countess|Duchess|Duke|Earl|Prince|Princess)(?: Consort)? of .+"
)
_YEAR = re.compile(r"(?<![\d.,])(\d{4})(?:[.,]0+)?(?!\d)|\b\d\d?\.\d\d?\.(\d{4})\b")
# 1,234.5 or 1.234.567 or 1 234, but not 1.234, whose point marks decimals.
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?!\.\d{3}$)(?P<mark>[,. '])\d{3}(?:(?P=mark)\d{3})*"
    r"(?:(?!(?P=mark))[.,]\d+)?"
)


def text(value: Any) -> str:
    """A cell as text: empty if it is missing, and 7.0 from a DataFrame as "7"."""
    if isinstance(value, str):
        if value.isascii():
            return "" if value == "\\N" else value.strip()
        if re.search("[\ud800-\udfff]", value):
            raise ValueError(f"holds half of a character: {reprlib.repr(value)}")
        # Unicode has several encodings of one name, which would make one person two.
        return unicodedata.normalize("NFC", value).replace("\N{NO-BREAK SPACE}", " ").strip()
    if isinstance(value, Mapping) or is_list(value):
        raise ValueError(f"must be one value, not {reprlib.repr(value)}")
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def is_missing(written: str) -> bool:
    return written.casefold() in _MISSING


def year(value: Any) -> int | None:
    """A year, alone or in a date of any spelling."""
    if is_missing(written := text(value)):
        return None
    if found := _YEAR.search(written):
        return int(found[1] or found[2])
    raise ValueError(f"must hold a year of four digits, not {written!r}")


def number(value: Any) -> float:
    """A number with a decimal point or comma, and perhaps marks between the thousands."""
    written = unicodedata.normalize("NFKC", text(value))
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", written):
        raise ValueError(f"is {written!r}, whose comma may mark decimals or thousands; remove it")
    grouped = _GROUPED.fullmatch(written)
    plain = written.replace(grouped["mark"], "") if grouped else written
    with suppress(ValueError):
        if math.isfinite(parsed := float(plain.replace(",", "."))):
            return parsed
    raise ValueError(f"must be a number such as 1234.5, not {written!r}")


def items(value: Any, separators: str, known: Container[str] = ()) -> list[str]:
    """The distinct items of a list, of a list's literal, or of text split at a pattern.

    Words for a missing value, such as "NA", are left out unless they are `known`.
    """
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, SyntaxError, TypeError):
            value = ast.literal_eval(value.strip())
    if is_list(value):
        parts = [text(each.get("name", each) if type(each) is dict else each) for each in value]
    else:
        parts = _with_suffixes_joined(map(str.strip, re.split(separators, text(value))))
    return list(dict.fromkeys(part for part in parts if part in known or not is_missing(part)))


def normalised(name: str) -> str:
    """A name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _with_suffixes_joined(parts: Iterable[str]) -> list[str]:
    names: list[str] = []
    for part in filter(None, parts):
        if not _SUFFIX.fullmatch(part):
            names.append(part)
        elif names:
            names[-1] += ", " + part
        elif not part.endswith("."):  # "IV" may be an item of its own, but "Jr." is nobody.
            names.append(part)
    return names


def may_be_surname_first(people: str) -> bool:
    """True of "Hanks, Tom", "Mei, Q., Guo, J." and "Mei, Q. and Guo, J."."""
    return re.fullmatch(r"[^\s,\[]+,[^,]+?(?:(?:, ?| and )[^\s,]+,[^,]+?)*", people) is not None
