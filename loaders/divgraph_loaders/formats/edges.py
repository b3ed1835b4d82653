"""Any edge list, with or without a header: SNAP, LINQS, CSV, JSON Lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph.errors import InputError
from divgraph_loaders import cells, table
from divgraph_loaders.options import LoadOptions, flag, name
from divgraph_loaders.records import Link, Record, Relation, Skipped
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column

_SOURCES = "source sourceid src from fromid fromnodeid start startid citing citingid node1 id1"
_TARGETS = "target targetid dst to toid tonodeid end endid cited citedid node2 id2 destination"
_COMMENTS = ("#", "%")


@dataclass(frozen=True, kw_only=True)
class Options(LoadOptions):
    label: str = name("The nodes' label.", "Node")
    target_label: str | None = name("The targets' label, if they are another kind of node.")
    type: str = name("The relationships' type.", "LINKS_TO")
    source_column: str | None = name("The sources' column: its name or, with no header, number.")
    target_column: str | None = name("The targets' column, likewise.")
    weight_column: str | None = name("The weights' column, likewise.")
    reverse: bool = flag("The target comes first, as the cited paper does in LINQS files.")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    relation = Relation(options.label, options.type, options.target_label or options.label, True)
    columns = [
        Column("source", _SOURCES, options.source_column, True),
        Column("target", _TARGETS, options.target_column, True),
        Column("weight", "weight weights", options.weight_column),
    ]
    for source in sources:
        for start, end, weight in _edges(source, columns):
            if not (start and end):
                yield Skipped("row with an empty end")
            elif options.reverse:
                yield Link(relation, end, start, weight)
            else:
                yield Link(relation, start, end, weight)


def _edges(source: Source, columns: list[Column]) -> Iterator[tuple[str, str, float | None]]:
    if source.frame is None and not table.is_json(source):
        named = any(column.named and not column.named.isdigit() for column in columns)
        header = table.find_header(source, columns, table.SEPARATORS + " ")
        numbered = any(column.named and column.named.isdigit() for column in columns)
        if not named and (numbered or not header or header.names[0].startswith(_COMMENTS)):
            yield from _headerless(source, columns)
            return
    for row in table.rows(source, columns, separators=table.SEPARATORS + " "):
        weight = row.parsed("weight", cells.number) if "weight" in row.values else None
        yield row.text("source"), row.text("target"), weight


def _headerless(source: Source, columns: list[Column]) -> Iterator[tuple[str, str, float | None]]:
    sample = [line.strip() for line in source.head if _holds_data(line)]
    if not sample:
        raise InputError(f"{source.path} has no edges among its first {len(source.head)} lines.")
    # The last line is the least likely to be a title.
    separator = next((each for each in ("==>", *"\t;|,") if each in sample[-1]), None)
    width = len(_split(sample[-1], separator))
    start, end, weight = (
        int(column.named or default) - 1 for column, default in zip(columns, (1, 2, 0), strict=True)
    )
    needed = max(start, end, weight) + 1
    stray = _words_above_numbers([_split(line, separator) for line in sample], start, end)
    for line, written in enumerate(source.lines(), 1):
        if not _holds_data(written):
            continue
        fields = _split(written, separator)
        if stray:
            raise source.error(
                line,
                f"{written.strip()[:60]!r} is not like the edges below it. If it is a header, "
                "name its columns with --source-column and --target-column; else put # before it.",
            )
        if len(fields) != width or width < needed:
            raise source.error(line, f"expected {max(width, needed)} fields, not {len(fields)}.")
        try:
            value = cells.number(fields[weight]) if weight >= 0 else None
        except ValueError as error:
            raise source.error(line, f"the weight {error}.") from error
        yield fields[start].strip(), fields[end].strip(), value


def _holds_data(line: str) -> bool:
    return line.lstrip(" \t\n,;|")[:1] not in ("", *_COMMENTS)


def _split(line: str, separator: str | None) -> list[str]:
    if '"' in line and separator != "==>":
        return next(csv.reader([line.strip()], delimiter=separator or " ", skipinitialspace=True))
    return line.rstrip("\n").split(separator)


def _words_above_numbers(rows: list[list[str]], *ends: int) -> bool:
    """Whether the first row has no digit in its ends, though each later one has: so a header."""
    digits = [any(re.search(r"\d", "".join(row[at : at + 1])) for at in ends) for row in rows]
    numeric = [all("".join(row[at : at + 1]).strip().isdigit() for at in ends) for row in rows]
    return len(rows) > 1 and any(not kind[0] and all(kind[1:]) for kind in (digits, numeric))
