"""OpenAlex works: JSON Lines, pages of the API, or a folder of such files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from divgraph_loaders import cells, table
from divgraph_loaders.options import PaperOptions
from divgraph_loaders.records import (
    CITES,
    CITES_AUTHOR,
    WROTE,
    Derive,
    Link,
    Node,
    Record,
    Relation,
    Skipped,
    credit,
)
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column

Options = PaperOptions

_COLUMNS = [
    Column("id", "id", required=True),
    Column("title", "title displayname"),
    Column("year", "publicationyear"),
    Column("location", "primarylocation"),
    Column("authorships", "authorships"),
    Column("references", "referencedworks"),
]


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    cites = CITES._replace(creates_ends=options.outside_references)
    for given in sources:
        for source in _files(given):
            for row in table.rows(source, _COLUMNS):
                yield from _work(row, cites)
    if options.author_network:
        yield Derive(CITES_AUTHOR)


def _files(given: Source) -> Iterable[Source]:
    """A folder's files of works. One that is there both packed and unpacked is read once."""
    found = [*given.files("*.gz"), *given.files("*.json*")]
    works = (each for each in found if each is given or each.path.stem != "manifest")
    return {str(each.path).removesuffix(".gz"): each for each in works}.values()


def _work(row: table.Row, cites: Relation) -> Iterator[Record]:
    id = _short(row.text("id"))
    if not re.fullmatch(r"W\d+", id):
        raise row.error(f"a work's id looks like W2741809807, not {id!r}.")
    venue = row.parsed("location", lambda location: _within(location, "source", "display_name"))
    paper = {"title": row.text("title"), "year": row.parsed("year", cells.year), "venue": venue}
    yield Node("Paper", id, paper, row.place)
    for author, name in row.parsed("authorships", _authors):
        if author or name:
            yield from credit(WROTE, name, id, _short(author))
        else:
            yield Skipped("author with no id and no name")
    for cited in row.items("references"):
        yield Link(cites, id, _short(cited))


def _authors(authorships: Any) -> list[tuple[str, str]]:
    if not isinstance(authorships, list | None):
        raise ValueError("must be a JSON list")
    return [
        (
            _within(each, "author", "id"),
            _within(each, "author", "display_name") or _within(each, "raw_author_name"),
        )
        for each in authorships or ()
    ]


def _within(value: Any, *keys: str) -> str:
    for key in keys:
        if not isinstance(value, dict | None):
            raise ValueError(f"must hold a JSON object with {key!r}")
        value = value and value.get(key)
    return cells.text(value or None)


def _short(id: str) -> str:
    return id.rpartition("/")[2]
