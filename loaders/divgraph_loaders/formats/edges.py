"""Any edge list, with or without a header: SNAP, LINQS, CSV, JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph.base.kinds import NAME
from divgraph.base.options import flag, option
from divgraph.errors import InputError
from divgraph_loaders import cells, json_records, table
from divgraph_loaders.options import LoadOptions
from divgraph_loaders.records import Link, Record, Relation, Skipped
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column

_SOURCES = "source sourceid src from fromid fromnodeid start startid citing citingid node1 id1"
_TARGETS = "target targetid dst to toid tonodeid end endid cited citedid node2 id2 destination"
_COMMENTS = ("#", "%")
_PADDING = ' \t\n,;|"'
_SEPARATORS = table.SEPARATORS + " "

Edge = tuple[str, str, float | None]


@dataclass(frozen=True, kw_only=True)
class Options(LoadOptions):
    label: str = option(NAME, "The nodes' label.", "Node")
    target_label: str | None = option(NAME, "The targets' label, if they are another kind of node.")
    type: str = option(NAME, "The relationships' type.", "LINKS_TO")
    source_column: str | None = option(NAME, "The sources' column: its name, or its number from 1.")
    target_column: str | None = option(NAME, "The targets' column, likewise.")
    weight_column: str | None = option(NAME, "The weights' column, likewise.")
    reverse: bool = flag("The target comes first, as the cited paper does in LINQS files.")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    relation = Relation(options.label, options.type, options.target_label or options.label, True)
    columns = [
        Column("source", _SOURCES, options.source_column, True),
        Column("target", _TARGETS, options.target_column, True),
        Column("weight", "weight weights", options.weight_column),
    ]
    for source in sources:
        for edge in _edges(source, columns):
            if isinstance(edge, Skipped):
                yield edge
            elif not (edge[0] and edge[1]):
                yield Skipped("row with an empty end")
            elif options.reverse:
                yield Link(relation, edge[1], edge[0], edge[2])
            else:
                yield Link(relation, *edge)


def _edges(source: Source, columns: list[Column]) -> Iterator[Edge | Skipped]:
    if source.frame is not None:
        header = list(map(str, source.frame))
    elif json_records.is_json(source) or any(_is_name(each.named) for each in columns):
        header = []
    else:
        found = table.find_header(
            source, [each._replace(named=None) for each in columns], _SEPARATORS
        )
        if not found or found.names[0].startswith(_COMMENTS) or _is_among_edges(source, found):
            return _headerless(source, columns)
        header = found.names
    numbered = {str(at): name for at, name in enumerate(header, 1) if str(at) not in header}
    named = [each._replace(named=numbered.get(each.named or "", each.named)) for each in columns]
    return map(_edge, table.rows(source, named, separators=_SEPARATORS))


def _is_among_edges(source: Source, header: table.Header) -> bool:
    """Whether several edges stand above it. In a graph of words, "from to" is one more edge."""
    above = filter(_holds_data, source.head[: header.line - 1])
    widths = [len(_split(line, header.separator.strip(" ") or None)) for line in above]
    return len(widths) > 1 and set(widths) == {len(header.names)}


def _is_name(column: str | None) -> bool:
    return column is not None and not re.fullmatch("[1-9][0-9]*", column)


def _edge(row: table.Row) -> Edge:
    weight = row.parsed("weight", cells.number) if "weight" in row.values else None
    return row.text("source"), row.text("target"), weight


def _headerless(source: Source, columns: list[Column]) -> Iterator[Edge | Skipped]:
    sample = {at: line for at, line in enumerate(source.head, 1) if _holds_data(line)}
    if not sample:
        raise InputError(f"{source.path} has no edges in its first {len(source.head)} lines.")
    last = sample[max(sample)].strip()  # The least likely to be a title.
    separator = next((each for each in ("==>", *"\t;|,") if each in last), None)
    start, end, weight = (
        int(column.named or default) - 1 for column, default in zip(columns, (1, 2, 0), strict=True)
    )
    rows = [_split(line, separator) for line in sample.values()]
    width = max(len(rows[-1]), start + 1, end + 1, weight + 1)
    ends = [["".join(row[at : at + 1]) for at in (start, end)] for row in rows]
    if _may_be_header(ends, trusted=bool(columns[0].named)):
        raise source.error(
            min(sample),
            f"{rows[0]} is not like the edges below it. If it is a header, name its columns with "
            "--source-column and --target-column; if a title, put # before it; if an edge, add "
            "--source-column 1.",
        )
    for line, written in enumerate(source.lines(), 1):
        if not _holds_data(written):
            if written.strip(_PADDING):
                yield Skipped("comment line")
            continue
        fields = _split(written, separator)
        if len(fields) != width:
            raise source.error(line, f"expected {width} fields, not {len(fields)}.")
        if width > 2 and weight < 0:
            yield Skipped("further fields of a row (see --weight-column)")
        try:
            yield fields[start], fields[end], cells.number(fields[weight]) if weight >= 0 else None
        except ValueError as error:
            raise source.error(line, f"the weight {error}.") from error


def _holds_data(line: str) -> bool:
    return line.lstrip(_PADDING)[:1] not in ("", *_COMMENTS)


def _split(line: str, separator: str | None) -> list[str]:
    if '"' in line and separator != "==>":
        fields = table.split(line.strip(), separator or " ")
    else:
        fields = line.split(separator)
    fields = [*map(str.strip if line.isascii() else cells.text, fields)]
    while len(fields) > 2 and not fields[-1]:
        fields.pop()
    return fields


def _may_be_header(ends: list[list[str]], trusted: bool) -> bool:
    """Whether the first row is words above numbers, or has words that name no node below."""
    first, below = ends[0], {id for row in ends[1:] for id in row}
    if trusted or not below or any(id.isdigit() or id in below for id in first):
        return False
    return all(map(str.isdigit, below)) or not re.search(r"\d", "".join(first))
