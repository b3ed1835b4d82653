"""A topic hierarchy: a table with topic, parent and perhaps name. A row for each parent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from divgraph.errors import InputError
from divgraph_loaders import cells, table
from divgraph_loaders.options import TaxonomyOptions, column
from divgraph_loaders.records import SUBTOPIC_OF, Link, Node, Record, Skipped
from divgraph_loaders.source import Source
from divgraph_loaders.table import Column


@dataclass(frozen=True, kw_only=True)
class Options(TaxonomyOptions):
    topic_column: str | None = column("a topic's id")
    parent_column: str | None = column("its parent's id")
    name_column: str | None = column("its name")


def read(sources: Sequence[Source], options: Options) -> Iterator[Record]:
    columns = [
        Column("topic", "id topicid code topic child category name", options.topic_column, True),
        Column("parent", "parentid parent parenttopic broader", options.parent_column, True),
        Column("name", "name topicname label title", options.name_column),
    ]
    topics: dict[str, Node] = {}
    rows = []
    for source in sources:
        for row in table.rows(source, columns):
            if not (id := row.text("topic")):
                yield Skipped("row with no topic")
                continue
            topic = Node("Topic", id, {"name": row.text("name") or id}, row.place)
            if topics.setdefault(id, topic) is topic:
                yield topic
            elif row.text("name") and topic.properties != topics[id].properties:
                yield topic  # The stage reports that it has two names.
            rows.append(row)
    yield from _hierarchy(rows, topics)


def _hierarchy(rows: list[table.Row], topics: dict[str, Node]) -> Iterator[Record]:
    """A parent needs no row of its own, unless it looks like a misspelling of another topic."""
    id_by_name = {
        cells.normalised(name): id
        for id, topic in topics.items()
        for name in (topic.properties["name"], id)
    }
    order = TopologicalSorter[str]()
    for row in rows:
        id, parent = row.text("topic"), row.text("parent")
        if parent not in topics:
            if cells.is_missing(parent):
                continue
            if (meant := id_by_name.setdefault(cells.normalised(parent), parent)) != parent:
                raise row.error(
                    f"the parent {parent!r} is no topic. Write {meant!r}, or give it its own row."
                )
            yield Node("Topic", parent, {"name": parent})
        order.add(id, parent)
        yield Link(SUBTOPIC_OF, id, parent)
    try:
        order.prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"{topics[cycle[0]].place}: the topics form a cycle, {' > '.join(cycle)}."
        ) from error
