"""The objects of a JSON file: one a line, a list of them, or pages that each hold a list."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from divgraph_loaders.source import Line, Source

Object = dict[str, Any]

# JSON under a comment or a code fence counts too, so that the error names the offending line.
_START = re.compile(r'\s*(?:(?:```|//|#).*\n\s*)*(?:\[\s*[{\]]|\{\s*["}])')


def is_json(source: Source) -> bool:
    return _START.match("".join(source.head[:20])) is not None


def objects(source: Source, is_record: Callable[[Object], bool]) -> Iterator[tuple[Line, Object]]:
    for line, value in _values(source):
        if isinstance(value, dict) and not is_record(value):
            value = _page_items(value, is_record)
        if isinstance(value, dict):
            yield line, value
            continue
        for position, item in enumerate(value if isinstance(value, list) else [value], 1):
            if not isinstance(item, dict):
                raise source.error(line, f"item {position} is not a JSON object.")
            yield f"{line}, item {position}", item


def _page_items(page: Object, is_record: Callable[[Object], bool]) -> list[Any] | Object:
    """The list in {"meta": …, "results": […]}. Any other object is returned whole."""
    for items in page.values():
        if isinstance(items, list) and any(
            type(each) is dict and is_record(each) for each in items
        ):
            return items
    return [] if page.get("results") == [] else page


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """A value for each line or, if the first line leaves its value open, one for the file."""
    first = next(line for line in source.head if line.strip()).strip()
    by_line = first.endswith("}") and first.startswith("{")
    for line, written in enumerate(source.lines() if by_line else ["".join(source.lines())], 1):
        try:
            if written.strip():
                yield line, json.loads(written.rstrip())
        except json.JSONDecodeError as error:
            raise source.error(line + error.lineno - 1, f"bad JSON: {error.msg}.") from error
