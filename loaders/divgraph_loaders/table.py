"""The rows of a table with named columns: delimited text, JSON, JSON Lines or a DataFrame."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from divgraph.errors import InputError
from divgraph_loaders import cells, json_records
from divgraph_loaders.source import SAMPLE, Line, Source

T = TypeVar("T")
Numbered = Iterator[tuple[Line, T]]

SEPARATORS = "\t,;|"
_HEADER_WITHIN = 50  # Lines; titles and notes may stand above a header.

# A cell may hold a whole document, but `csv.field_size_limit` would change the limit for the whole
# process. So this is a second instance of the C module behind `csv`, with a limit of its own.
_spec: Any = find_spec("_csv")
csv: Any = module_from_spec(_spec)
_spec.loader.exec_module(csv)
csv.field_size_limit(2**27)


class Column(NamedTuple):
    """A column that a format reads. The option `ROLE_column` names it if no usual name does."""

    role: str
    usual: str  # Space-separated, best first, in lower case and without punctuation.
    named: str | None = None  # The name that the user gave.
    required: bool = False
    people: bool = False  # Its cells list names.

    def position(self, header: Sequence[str]) -> int | None:
        if self.named in header:
            return header.index(self.named)
        plain = [cells.normalised(name) for name in header]
        wanted = [cells.normalised(self.named)] if self.named else self.usual.split()
        return next((plain.index(name) for name in wanted if name in plain), None)


@dataclass(slots=True)
class Row:
    source: Source
    line: Line
    values: dict[str, Any]
    splitters: Mapping[str, str]  # The pattern between the items of a list, by role.

    @property
    def place(self) -> str:
        return self.source.place(self.line)

    def error(self, problem: str) -> InputError:
        return self.source.error(self.line, problem)

    def parsed(self, role: str, parse: Callable[[Any], T]) -> T:
        try:
            return parse(self.values.get(role))
        except ValueError as error:
            raise self.error(f"the {role} {error}.") from error

    def text(self, role: str) -> str:
        return self.parsed(role, cells.text)

    def items(self, role: str, known: Container[str] = ()) -> list[str]:
        return self.parsed(role, lambda value: cells.items(value, self.splitters[role], known))


def rows(
    source: Source,
    columns: Sequence[Column],
    list_separator: str | None = None,
    *,
    separators: str = SEPARATORS,
    tabs_quote: bool = True,
) -> Iterator[Row]:
    """Each row that is not blank, with its values by role."""
    if source.frame is not None:
        found = _by_role(source, columns, list(map(str, source.frame)), frame_rows(source))
    elif json_records.is_json(source):
        found = _json_rows(source, columns)
    else:
        header = find_header(source, columns, separators) or _closest_header(source, columns)
        body = _delimited(source, header, tabs_quote)
        found = _by_role(source, columns, header.names, body)
    sample = list(islice(found, SAMPLE))
    splitters = {
        column.role: _splitter(source, column, sample, list_separator) for column in columns
    }
    for line, values in chain(sample, found):
        yield Row(source, line, values, splitters)


def _splitter(
    source: Source, column: Column, sample: list[tuple[Line, dict[str, Any]]], given: str | None
) -> str:
    """The pattern between the items of a column's lists.

    If over a tenth of the sample's lists have ; or |, commas are taken to belong to the items.
    """
    written = {line: cell for line, row in sample if type(cell := row.get(column.role)) is str}
    if given and (column.people or any(given in cell for cell in written.values())):
        return re.escape(given)
    lists = {line: cell for line, cell in written.items() if re.search("[,;|]", cell)}
    if sum(";" in cell or "|" in cell for cell in lists.values()) * 10 > len(lists):
        return "[;|]"
    if column.people and lists and all(map(cells.may_be_surname_first, lists.values())):
        line, cell = next(iter(lists.items()))
        raise source.error(
            line,
            f"the commas in {cell!r} may stand between people or within their names. Say what "
            "stands between people with --list-separator, such as ',' or ';' or ' and '.",
        )
    return "[,;|]"


def positions(columns: Sequence[Column], header: Sequence[str]) -> dict[str, int]:
    found = {column.role: column.position(header) for column in columns}
    return {role: position for role, position in found.items() if position is not None}


def require(source: Source, columns: Sequence[Column], header: Sequence[str]) -> None:
    for column in columns:
        if (column.required or column.named) and column.position(header) is None:
            wanted = repr(column.named) if column.named else f"for the {column.role}"
            option = f" Name it with --{column.role}-column." if " " in column.usual else ""
            raise InputError(
                f"{source.path} has no column {wanted} among {repr(list(header))[:500]}.{option}"
            )


def _by_role(
    source: Source, columns: Sequence[Column], header: list[str], body: Numbered[Sequence[Any]]
) -> Numbered[dict[str, Any]]:
    require(source, columns, header)
    wanted = positions(columns, header).items()
    for role, at in wanted:
        if header.count(header[at]) > 1:
            raise InputError(f"{source.path} has two columns {header[at]!r} for the {role}.")
    return ((line, {role: row[at] for role, at in wanted}) for line, row in body)


def frame_rows(source: Source) -> Numbered[Sequence[Any]]:
    frame: Any = source.frame
    filled = frame.astype(object).where(frame.notna(), None)
    numbered = enumerate(filled.itertuples(index=False, name=None), 1)
    return ((line, row) for line, row in numbered if any(cell is not None for cell in row))


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def split(line: str, separator: str) -> list[str]:
    return list(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))


def _possible_headers(source: Source, separators: str) -> Iterator[Header]:
    for line, written in enumerate(source.head[:_HEADER_WITHIN], 1):
        for separator in separators:
            names = split(written.rstrip(), separator)
            yield Header(line, separator, [name.strip() for name in names])


def find_header(
    source: Source, columns: Sequence[Column], separators: str = SEPARATORS
) -> Header | None:
    """Of the first lines that name all required columns, the one that names most others too."""
    required = {column.role for column in columns if column.required}
    best, most = None, 0
    for header in _possible_headers(source, separators):
        found = positions(columns, header.names)
        if required <= found.keys() and len(set(found.values())) > most:
            best, most = header, len(set(found.values()))
    return best


def _closest_header(source: Source, columns: Sequence[Column]) -> Header:
    """The line that a message about a missing column should show."""
    return max(
        _possible_headers(source, SEPARATORS),
        key=lambda header: (len(positions(columns, header.names)), len(header.names) > 1),
    )


def _delimited(source: Source, header: Header, tabs_quote: bool) -> Numbered[Sequence[str]]:
    """The rows below the header, each as wide as it is."""
    skip, separator, names = header
    quoted = tabs_quote or separator != "\t" or '"' in source.head[skip - 1]
    reader = csv.reader(
        islice(source.lines(), skip, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    width = max((at for at, name in enumerate(names, 1) if name), default=0)
    line = skip + 1
    try:
        for row in reader:
            if "".join(row).strip() and row != names:  # Joined files repeat their header.
                if len(row) < width or "".join(row[len(names) :]).strip():
                    raise source.error(line, f"expected {width} fields, not {len(row)}.")
                yield line, row
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise source.error(line, f"a quotation mark is out of place ({error}).") from error


def _json_rows(source: Source, columns: Sequence[Column]) -> Numbered[dict[str, Any]]:
    required = {column.role for column in columns if column.required}
    names: dict[str, None] = {}

    @lru_cache(1000)
    def keys_by_role(keys: tuple[str, ...]) -> dict[str, str]:
        return {role: keys[at] for role, at in positions(columns, keys).items()}

    def is_record(value: dict[str, Any]) -> bool:
        return required <= keys_by_role(tuple(value)).keys()

    for line, record in json_records.objects(source, is_record):
        names.update(dict.fromkeys(record))
        yield line, {role: record[key] for role, key in keys_by_role(tuple(record)).items()}
    require(source, columns, list(names))
