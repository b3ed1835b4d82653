"""Documents: a table with text and perhaps id, title and topic. Load their taxonomy first."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from divgraph.base.spelling import unknown
from divgraph_loaders import table
from divgraph_loaders.options import DocumentOptions, ListOptions, column
from divgraph_loaders.records import HAS_TOPIC, Link, Node, Record, Skipped
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column


@dataclass(frozen=True, kw_only=True)
class Options(DocumentOptions, ListOptions):
    id_column: str | None = column("a document's id")
    title_column: str | None = column("the title")
    text_column: str | None = column("the text")
    topic_column: str | None = column("the topic's id")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    columns = [
        Column("id", "id documentid docid pmid", options.id_column),
        Column("text", "text content body abstract document title", options.text_column, True),
        Column("title", "title heading", options.title_column),
        Column("topic", "topic topicid topics label category class", options.topic_column),
    ]
    for source in sources:
        for row in table.rows(source, columns, options.list_separator):
            text = row.text("text")
            id = row.text("id") or (text and hashlib.sha256(text.encode()).hexdigest()[:16])
            if not id:
                yield Skipped("row with no id and no text")
                continue
            # Without another column for it, the title is the text.
            title = "" if row.text("title") == text else row.text("title")
            yield Node("Document", id, {"title": title, "text": text}, row.place)
            for topic in _topics(row, options.topics):
                yield Link(HAS_TOPIC, id, topic)


def _topics(row: table.Row, known: Mapping[str, str] | None) -> list[str]:
    cell = row.values.get("topic")
    if isinstance(cell, str) and known and cell.strip() in known:  # An id may hold a comma.
        return [cell.strip()]
    topics = row.items("topic", known or ())
    for topic in topics:
        if known is not None and topic not in known:
            hint = "" if known else " Store the topics first, with: divgraph load taxonomy"
            raise row.error(f"{unknown('topic', topic, known)}{hint}")
    return topics
