"""OHSUMED abstracts, each under its deepest major MeSH heading. Load the MeSH tree first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from divgraph.base.kinds import NAME, whole
from divgraph.base.options import option
from divgraph.errors import InputError
from divgraph_loaders import cells
from divgraph_loaders.options import DocumentOptions
from divgraph_loaders.records import HAS_TOPIC, Link, Node, Record, Skipped
from divgraph_loaders.source import Source


@dataclass(frozen=True, kw_only=True)
class Options(DocumentOptions):
    branch: str = option(
        NAME, "Take topics only below this tree number, such as C for diseases.", ""
    )
    depth: int | None = option(whole(1), "Move topics up to this depth; C14.280 is at 2.")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    numbers = defaultdict(list)
    for number, heading in (options.topics or {}).items():
        if re.match(r"[A-Z]\d\d", number) and number.startswith(options.branch.upper()):
            numbers[heading.casefold()].append(number)
    if not numbers:
        below = f" below {options.branch!r}" if options.branch else ""
        raise InputError(f"No MeSH topic{below} is stored. Run first: divgraph load mesh FILE")
    for source in sources:
        for line, fields in _records(source):
            if not (id := fields.get("U")):
                raise source.error(line, "this record has no .U, its MEDLINE id.")
            text = "\n\n".join(fields[key] for key in "TW" if fields.get(key))
            yield Node("Document", id, {"text": text}, source.place(line))
            if topic := _topic(fields.get("M", ""), numbers):
                yield Link(HAS_TOPIC, id, ".".join(topic.split(".")[: options.depth]))
            else:
                yield Skipped("topic of a record with no major heading in the tree")


def _topic(headings: str, numbers: Mapping[str, list[str]]) -> str | None:
    """The deepest place of a starred heading, and of equally deep ones the first in the tree."""
    major = [each.partition("/")[0].strip() for each in headings.split(";") if "*" in each]
    places = [number for heading in major for number in numbers.get(heading.casefold(), ())]
    return min(places, key=lambda number: (-number.count("."), number), default=None)


def _records(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    """A record starts at `.I number`; each field is a line such as `.T`, then its text."""
    start, key, fields = 0, "", dict[str, str]()
    for line, written in enumerate(map(cells.text, source.lines()), 1):
        if re.fullmatch(r"\.I\s+\d+", written):
            if start:
                yield start, fields
            start, key, fields = line, "", {}
        elif start and re.fullmatch(r"\.[A-Z]", written):
            if (key := written[1]) in fields:
                raise source.error(line, f"a second {written} in one record; an .I is missing.")
        elif key:
            fields[key] = f"{fields.get(key, '')} {written}".strip()
        elif written:
            raise source.error(line, f"expected a tag such as .I 1, not {written[:60]!r}.")
    yield start, fields
