"""Papers: a table with id and title, and perhaps authors, references, year and venue."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph_loaders import cells, table
from divgraph_loaders.options import ListOptions, PaperOptions, column
from divgraph_loaders.records import (
    CITES,
    CITES_AUTHOR,
    WROTE,
    Derive,
    Link,
    Node,
    Record,
    Skipped,
    credit,
)
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column

_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi:\s*)?(10\.\d{4,}/.+)", re.IGNORECASE)
_AUTHORS = "authors dedupedauthornames authornamesdeduped authornames author"
_REFERENCES = "references internalreferences referencedworks refs cites"


@dataclass(frozen=True, kw_only=True)
class Options(PaperOptions, ListOptions):
    id_column: str | None = column("a paper's id")
    title_column: str | None = column("the title")
    authors_column: str | None = column("the authors")
    references_column: str | None = column("the ids that a paper cites")
    year_column: str | None = column("the year or date")
    venue_column: str | None = column("the venue")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    columns = [
        Column("id", "id paperid doi paperdoi pmid", options.id_column, True),
        Column("title", "title papertitle articletitle", options.title_column, True),
        Column("authors", _AUTHORS, options.authors_column, people=True),
        Column("references", _REFERENCES, options.references_column),
        Column("year", "year publicationyear publicationdate date", options.year_column),
        Column("venue", "venue conference journal sourcetitle booktitle", options.venue_column),
    ]
    cites = CITES._replace(creates_ends=options.outside_references)
    for source in sources:
        for row in table.rows(source, columns, options.list_separator):
            if not (id := _canonical(row.text("id"))):
                yield Skipped("row with no id")
                continue
            year = row.parsed("year", cells.year)
            paper = {"title": row.text("title"), "year": year, "venue": row.text("venue")}
            yield Node("Paper", id, paper, row.place)
            for name in row.items("authors"):
                yield from credit(WROTE, name, id)
            for cited in row.items("references"):
                yield Link(cites, id, _canonical(cited))
    if options.author_network:
        yield Derive(CITES_AUTHOR)


def _canonical(id: str) -> str:
    """A DOI means the same in any letter case, and as a link."""
    return doi[1].lower() if (doi := _DOI.fullmatch(id)) else id
