"""The demo's 17,472 films and their actors, from Wikidata (CC0). Takes no path."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from divgraph.errors import needs_extra
from divgraph_loaders import cells
from divgraph_loaders.options import FilmOptions
from divgraph_loaders.records import ACTED_IN, CO_STARRED, Derive, Node, Record, Skipped, credit
from divgraph_loaders.source import Source

Options = FilmOptions
TAKES_PATHS = False


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    with needs_extra("demo"):
        from bokeh_sampledata.movies_data import movie_path

    with closing(sqlite3.connect(f"{Path(movie_path).as_uri()}?mode=ro", uri=True)) as snapshot:
        films = snapshot.execute('SELECT ID, Title, Year, Country, Genre, "Cast" FROM omdb')
        for number, title, year, *lists in films:
            countries, genres, cast = (cells.items(each, ", ") for each in lists)
            id = f"Q{number}"
            film = {"title": title, "year": year, "countries": countries, "genres": genres}
            yield Node("Movie", id, film)
            for name in cast:
                if name.startswith("list of "):
                    yield Skipped("cast entry that is a list, not a person")
                else:
                    yield from credit(ACTED_IN, name, id)
    if options.co_stars:
        yield Derive(CO_STARRED)
