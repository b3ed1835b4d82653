"""The National Library of Medicine's MeSH tree: an mtrees file of Name;TreeNumber lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from divgraph.base.kinds import NAME
from divgraph.base.options import option
from divgraph_loaders import cells
from divgraph_loaders.options import TaxonomyOptions
from divgraph_loaders.records import SUBTOPIC_OF, Link, Node, Record
from divgraph_loaders.source import Source

ROOT = "MeSH"
_HEADING = re.compile(r'("?)(.+?)\1\s*[;,\t]\s*"?([A-Z]\d\d(?:\.\d+)*)"?[;,]*')
# The tree's top level, which the files leave out.
_CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}


@dataclass(frozen=True, kw_only=True)
class Options(TaxonomyOptions):
    taxonomy: str = option(NAME, "The name to store the taxonomy under.", "mesh")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    """A topic for each tree number, so a heading with several places in the tree has several."""
    numbers = []
    for source in sources:
        for line, written in enumerate(map(cells.text, source.lines()), 1):
            if found := _HEADING.fullmatch(written):
                numbers.append(found[3])
                yield Node("Topic", found[3], {"name": found[2]}, source.place(line))
            elif written.strip(";,") and not written.startswith("#"):
                raise source.error(line, f"expected Name;TreeNumber, not {written[:60]!r}.")
    linked = {ROOT}
    for number in numbers:
        while number not in linked:  # Up through the levels that the file lacks.
            linked.add(number)
            parent = ROOT if len(number) == 1 else number.rpartition(".")[0] or number[0]
            yield Node("Topic", parent, {"name": _CATEGORIES.get(parent, parent)})
            yield Link(SUBTOPIC_OF, number, parent)
            number = parent
