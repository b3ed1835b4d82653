"""IMDb's title.basics, title.principals and name.basics: the three files, or their folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph.base.kinds import NAMES, whole
from divgraph.base.options import option
from divgraph.base.spelling import unknown
from divgraph.errors import InputError
from divgraph_loaders import cells, table
from divgraph_loaders.options import FilmOptions
from divgraph_loaders.records import ACTED_IN, CO_STARRED, Derive, Link, Node, Record, Skipped
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column

# The columns that are read from each file, by role.
_FILES = {
    "title.basics": {
        "id": "tconst",
        "type": "titletype",
        "title": "primarytitle",
        "year": "startyear",
        "genres": "genres",
    },
    "title.principals": {"title": "tconst", "person": "nconst", "category": "category"},
    "name.basics": {"id": "nconst", "name": "primaryname"},
}


@dataclass(frozen=True, kw_only=True)
class Options(FilmOptions):
    title_type: tuple[str, ...] = option(
        NAMES, "Keep these types, such as tvSeries, or all.", ("movie",)
    )
    genre: tuple[str, ...] = option(NAMES, "Keep titles with one of these genres.", ())
    from_year: int | None = option(whole(1), "The first year to keep.")
    to_year: int | None = option(whole(1), "The last year to keep.")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    """One pass over each file, holding only the ids that pass the filters."""
    titles, credits, people = (_rows(sources, file) for file in _FILES)
    kept: set[str] = set()
    for record in _titles(titles, options):
        if isinstance(record, Node):
            kept.add(record.id)
        yield record
    unnamed: dict[str, None] = {}
    for row in credits:
        if (title := row.text("title")) not in kept:
            yield Skipped("credit for a title that is not loaded")
        elif row.text("category").casefold() not in ("actor", "actress"):
            yield Skipped("credit that is not for acting")
        elif person := row.text("person"):
            unnamed[person] = None
            yield Link(ACTED_IN, person, title)
        else:
            yield Skipped("credit with no person")
    for row in people:
        if (person := row.text("id")) in unnamed:
            del unnamed[person]
            yield Node("Actor", person, {"name": row.text("name")})
    yield from (Node("Actor", person, {}) for person in unnamed)
    if options.co_stars:
        yield Derive(CO_STARRED)


def _rows(sources: Sequence[Source], file: str) -> Iterator[table.Row]:
    found = [each for source in sources for each in source.files(f"{file}*")]
    found = [each for each in found if each.path.name.startswith(file)]
    if not found:
        raise InputError(f"IMDb's {file}.tsv, compressed or not, is not among the paths given.")
    # A file may lie beside its own unpacked copy.
    if len({each.path.with_name(each.path.name.partition(".tsv")[0]) for each in found}) > 1:
        raise InputError(f"There are several {file} files: {[str(each.path) for each in found]}.")
    columns = [Column(role, name, required=True) for role, name in _FILES[file].items()]
    return table.rows(found[0], columns, ",", tabs_quote=False)


def _titles(rows: Iterator[table.Row], options: Options) -> Iterator[Record]:
    types, genres = _folded(options.title_type), _folded(options.genre)
    first, last = options.from_year, options.to_year
    seen: dict[str, set[str]] = {"type": {"all", "movie"}, "genre": set()}
    for row in rows:
        seen["type"].add(type := row.text("type"))
        if type.casefold() not in types and "all" not in types:
            yield Skipped("title of another type")
            continue
        year, its_genres = row.parsed("year", cells.year), row.items("genres")
        seen["genre"].update(its_genres)
        if (first or last) and not (year and (first or year) <= year <= (last or year)):
            yield Skipped("title outside the years")
        elif genres and not genres & _folded(its_genres):
            yield Skipped("title of another genre")
        elif id := row.text("id"):
            film = {"title": row.text("title"), "year": year, "genres": its_genres}
            yield Node("Movie", id, film, row.place)
        else:
            yield Skipped("row with no id")
    for kind, wanted in ("type", options.title_type), ("genre", options.genre):
        for name in wanted:
            if name.casefold() not in _folded(seen[kind]):
                raise unknown(f"title to load with the {kind}", name, seen[kind])


def _folded(names: Sequence[str] | set[str]) -> set[str]:
    return {name.casefold() for name in names}
