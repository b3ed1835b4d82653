"""Films and actors: a table with a cast column, or lines of Title (year)/Actor/Actor."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph_loaders import cells, json_records, table
from divgraph_loaders.options import FilmOptions, ListOptions, column
from divgraph_loaders.records import ACTED_IN, CO_STARRED, Derive, Node, Record, Skipped, credit
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column

# The year may be unknown, (????), or carry a numeral that tells namesakes apart, (1998 I).
_CAST_LINE = re.compile(r"(?P<film>(?P<title>.+?) \((?P<year>[\d?]{4})[^)]*\)[^/]*)(?P<cast>/.*)?")


@dataclass(frozen=True, kw_only=True)
class Options(FilmOptions, ListOptions):
    id_column: str | None = column("a film's id")
    title_column: str | None = column("the title")
    cast_column: str | None = column("the actors")
    year_column: str | None = column("the year or date")
    countries_column: str | None = column("the countries")
    genres_column: str | None = column("the genres")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    columns = [
        Column("id", "id movieid filmid showid titleid imdbid tconst", options.id_column),
        Column("title", "title movietitle seriestitle movie film name", options.title_column, True),
        Column(
            "cast", "cast casts actors stars starring actor", options.cast_column, True, people=True
        ),
        Column("year", "year releaseyear releasedyear releasedate released", options.year_column),
        Column("countries", "countries country productioncountries", options.countries_column),
        Column("genres", "genres genre listedin", options.genres_column),
    ]
    for source in sources:
        if _is_cast_list(source, columns):
            yield from _cast_list(source)
        else:
            for row in table.rows(source, columns, options.list_separator):
                yield from _film(row)
    if options.co_stars:
        yield Derive(CO_STARRED)


def _film(row: table.Row) -> Iterator[Record]:
    title, year = row.text("title"), row.parsed("year", cells.year)
    id = row.text("id") or (title and (f"{title} ({year})" if year else title))
    if not id:
        yield Skipped("row with no id and no title")
        return
    lists: dict[str, list[str]] = {
        role: row.items(role) for role in ("countries", "genres") if role in row.values
    }
    yield Node("Movie", id, {"title": title, "year": year, **lists}, row.place)
    for name in row.items("cast"):
        yield from credit(ACTED_IN, name, id)


def _is_cast_list(source: Source, columns: list[Column]) -> bool:
    if (
        source.frame is not None
        or json_records.is_json(source)
        or table.find_header(source, columns)
    ):
        return False
    found = [_CAST_LINE.fullmatch(line.strip()) for line in source.head if line.strip()]
    return sum(bool(each and each["cast"]) for each in found) * 2 >= len(found)


def _cast_list(source: Source) -> Iterator[Record]:
    for line, written in enumerate(map(cells.text, source.lines()), 1):
        if found := _CAST_LINE.fullmatch(written):
            id, year = found["film"].strip(), found["year"]
            film = {"title": found["title"], "year": int(year) if year.isdigit() else None}
            yield Node("Movie", id, film, source.place(line))
            for name in filter(None, map(str.strip, (found["cast"] or "").split("/"))):
                yield from credit(ACTED_IN, name, id)
        elif written and not written.startswith("#"):
            raise source.error(line, f"expected Title (year)/Actor/Actor, not {written[:60]!r}.")
