"""The ACL Anthology Network: the folder with acl-metadata.txt and acl.txt, or both files."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph.base.kinds import NAME
from divgraph.base.options import flag, option
from divgraph.errors import InputError
from divgraph_loaders import cells
from divgraph_loaders.options import LoadOptions
from divgraph_loaders.records import CITES, CITES_AUTHOR, WROTE, Derive, Link, Node, Record, credit
from divgraph_loaders.source import Source

_FIELD = re.compile(r"(\w+)\s*=\s*\{(.*)\}", re.DOTALL)
_CITATION = re.compile(r"([\w.-]+)\s*(?:==>|[,;\s])\s*([\w.-]+)")
_CITES = CITES._replace(creates_ends=True)  # The metadata lacks some of the papers.


@dataclass(frozen=True, kw_only=True)
class Options(LoadOptions):
    encoding: str = option(NAME, "The files' text encoding.", "latin-1")
    no_author_network: bool = flag("Leave out CITES_AUTHOR.")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    for given in sources:
        for source in _files(given):
            is_metadata = any(_FIELD.search(line) for line in source.head)
            yield from _papers(source) if is_metadata else _citations(source)
    if not options.no_author_network:
        yield Derive(CITES_AUTHOR)


def _files(source: Source) -> Iterator[Source]:
    for file in "acl-metadata.txt", "acl.txt":
        found = source.files(file) or source.files(f"{file}.*")
        if len(found) != 1:
            raise InputError(f"{source.path} must hold one {file}, but holds {len(found)}.")
        yield found[0]
        if found[0] is source:
            return


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. The publisher's mix UTF-8 with Windows-1252."""
    from ftfy import fix_encoding

    for line, written in enumerate(source.lines(), 1):
        mended = written if written.isascii() else fix_encoding(written)
        if stripped := mended.removeprefix("\N{BYTE ORDER MARK}").strip():
            yield line, stripped


def _citations(source: Source) -> Iterator[Record]:
    for line, written in _lines(source):
        if found := _CITATION.fullmatch(written):
            yield Link(_CITES, found[1], found[2])
        elif not written.startswith("#"):
            raise source.error(line, f"expected citing ==> cited, not {written[:60]!r}.")


def _fields(source: Source) -> Iterator[tuple[int, str, str]]:
    lines = _lines(source)
    for line, written in lines:
        while not (found := _FIELD.fullmatch(written)):  # A value may run over several lines.
            _, more = next(lines, (0, ""))
            if not more or "{" not in written or _FIELD.match(more):
                raise source.error(line, f"expected name = {{value}}, not {written[:60]!r}.")
            written += " " + more
        yield line, found[1].lower(), cells.text(html.unescape(found[2]))


def _papers(source: Source) -> Iterator[Record]:
    start, paper = 0, dict[str, str]()
    for line, key, value in _fields(source):
        if key == "id" and value:
            yield from _paper(source, start, paper) if paper else ()
            start, paper = line, {}
        elif key in paper or not paper:
            raise source.error(line, "a paper must start with id = {…}.")
        paper[key] = value
    yield from _paper(source, start, paper)


def _paper(source: Source, line: int, paper: dict[str, str]) -> Iterator[Record]:
    try:
        year = cells.year(paper.get("year"))
    except ValueError as error:
        raise source.error(line, f"this paper's year {error}.") from error
    properties = {"title": paper.get("title"), "year": year, "venue": paper.get("venue")}
    yield Node("Paper", paper["id"], properties, source.place(line))
    authors = re.sub(r"; (?=III,)", " ", paper.get("author", ""))  # As in "Daumé; III, Hal".
    for author in cells.items(authors, ";"):
        yield from credit(WROTE, author, paper["id"])
