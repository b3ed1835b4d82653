"""The keywords of the public functions, for type checkers.

Written by `python -m scripts.generate` from the options' declarations: do not edit.
"""

from collections.abc import Mapping
from typing import Literal, TypedDict

Format = Literal[
    "aan",
    "documents",
    "edges",
    "films",
    "imdb",
    "mesh",
    "movies",
    "ohsumed",
    "openalex",
    "papers",
    "taxonomy",
]


class LoadKeywords(TypedDict, total=False):
    id_prefix: str | None
    """Put this before each id, to keep two sources apart."""
    merge: bool | None
    """A node whose id is stored already is the same node: add to it."""
    encoding: str | None
    """The files' text encoding, such as cp1252 or utf-16."""
    no_author_network: bool | None
    """Leave out CITES_AUTHOR."""
    list_separator: str | None
    """What stands between the items of a cell, such as ';'."""
    taxonomy: str | None
    """The name to store the taxonomy under."""
    topics: Mapping[str, str] | None
    """Names by id, for `read`; `load` takes the stored ones."""
    id_column: str | None
    """The column with a paper's id, if its name is not a usual one."""
    title_column: str | None
    """The column with the title, if its name is not a usual one."""
    text_column: str | None
    """The column with the text, if its name is not a usual one."""
    topic_column: str | None
    """The column with a topic's id, if its name is not a usual one."""
    label: str | None
    """The nodes' label."""
    target_label: str | None
    """The targets' label, if they are another kind of node."""
    type: str | None
    """The relationships' type."""
    source_column: str | None
    """The sources' column: its name, or its number from 1."""
    target_column: str | None
    """The targets' column, likewise."""
    weight_column: str | None
    """The weights' column, likewise."""
    reverse: bool | None
    """The target comes first, as the cited paper does in LINQS files."""
    co_stars: bool | None
    """Also store CO_STARRED between actors, weighted by shared films."""
    title_type: tuple[str,] | None
    """Keep these types, such as tvSeries, or all."""
    genre: tuple[str,] | None
    """Keep titles with one of these genres."""
    from_year: int | None
    """The first year to keep."""
    to_year: int | None
    """The last year to keep."""
    cast_column: str | None
    """The column with the actors, if its name is not a usual one."""
    year_column: str | None
    """The column with the year or date, if its name is not a usual one."""
    countries_column: str | None
    """The column with the countries, if its name is not a usual one."""
    genres_column: str | None
    """The column with the genres, if its name is not a usual one."""
    branch: str | None
    """Take topics only below this tree number, such as C for diseases."""
    depth: int | None
    """Move topics up to this depth; C14.280 is at 2."""
    outside_references: bool | None
    """Store cited papers that the input lacks, with only an id."""
    author_network: bool | None
    """Also store CITES_AUTHOR, weighted by citations."""
    authors_column: str | None
    """The column with the authors, if its name is not a usual one."""
    references_column: str | None
    """The column with the ids that a paper cites, if its name is not a usual one."""
    venue_column: str | None
    """The column with the venue, if its name is not a usual one."""
    parent_column: str | None
    """The column with its parent's id, if its name is not a usual one."""
    name_column: str | None
    """The column with its name, if its name is not a usual one."""
