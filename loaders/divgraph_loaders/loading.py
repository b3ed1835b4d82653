"""A load from start to end: read, check, write, index, sum up."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Unpack

from neo4j import Driver

from divgraph.base.progress import Progress, silent
from divgraph.base.spelling import unknown
from divgraph.errors import DivGraphError, InputError
from divgraph.store.bolt import BoltDatabase
from divgraph.store.ownership import own_node
from divgraph.store.runner import Runner
from divgraph.store.topics.documents import taxonomies
from divgraph.store.values import read_column
from divgraph_loaders import formats, ledger, schema
from divgraph_loaders.keys import as_text
from divgraph_loaders.keywords import Format, LoadKeywords
from divgraph_loaders.options import DocumentOptions
from divgraph_loaders.reading import staged
from divgraph_loaders.records import CITES
from divgraph_loaders.stage import Stage
from divgraph_loaders.writer import Writer


@dataclass(frozen=True)
class Summary:
    """What a load has in the database, whether this run or an earlier one put it there."""

    nodes: dict[str, int]  # By label.
    relationships: dict[str, int]  # By type.
    skipped: dict[str, int]  # By reason.
    new: int  # The nodes and relationships that this run created.
    example: str | None  # A shell command that ranks what was loaded.


def load(
    driver: Driver,
    format: Format,
    *sources: Any,
    database: str | None = None,
    progress: Progress = silent,
    **options: Unpack[LoadKeywords],
) -> Summary:
    """Store files or DataFrames in Neo4j.

    All input is checked before the first write. Loading it again changes nothing, except that it
    completes a load that was interrupted.

    Args:
        driver: A `neo4j.Driver`.
        format: What the sources hold.
        *sources: Paths or DataFrames.
        database: The name of the database. Default: the user's home database.
        progress: Called with the name of a step, the work done, and its total if known.
        **options: Those of the format, which `divgraph load FORMAT --help` lists.

    Returns:
        The counts of what is stored and of what was skipped.

    Raises:
        InputError: An option is wrong, a source cannot be read, or its ids are taken. Nothing has
            been written.
        DivGraphError: The database failed during the load. The same call completes it.

    Example:
        >>> import pandas
        >>> edges = pandas.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
        >>> load(dg.driver, "edges", edges).relationships
        {'LINKS_TO': 2}
    """
    reader = formats.find(format)
    chosen = reader.Options.of(options)
    target = BoltDatabase(driver, database)
    if isinstance(chosen, DocumentOptions):
        chosen = target.read(partial(_with_stored_topics, chosen))
    with staged(reader, sources, chosen, progress) as stage:
        if not stage.node_counts:
            reasons = "".join(f" Skipped: {why} ({n:,})." for why, n in stage.skipped.items())
            raise InputError(f"The input holds nothing to load.{reasons}")
        taxonomy = getattr(chosen, "taxonomy", None)
        writer = Writer(target, stage, chosen.id_prefix, taxonomy, progress)
        writer.begin(format, chosen.merge)
        try:
            new = writer.write()
            indexes = {}
            for label in filter(stage.has_properties, schema.TEXT_INDEXES):
                progress("Indexing text", 0, 1)
                indexes[label] = schema.index_text(target, label)
                progress("Indexing text", 1, 1)
            target.write(partial(writer.entry.finish, sum(stage.node_counts.values())))
        except ledger.TakenOverError:
            raise
        except DivGraphError as error:  # No InputError, which promises that nothing was written.
            raise DivGraphError(
                f"{str(error).rstrip('.')}. The batches that had finished are stored, and the same "
                "load again adds the rest."
            ) from error
        relationships = {relation.type: count for relation, count in stage.link_counts.items()}
        example = _example(stage, indexes.get("Paper"))
        return Summary(stage.node_counts, relationships, dict(stage.skipped), new, example)


def is_loaded(driver: Driver, format: str, *, database: str | None = None) -> bool:
    """Whether a load of this format has run to its end, and its nodes are still there."""
    return BoltDatabase(driver, database).read(partial(ledger.has_finished, format))


def _with_stored_topics(options: DocumentOptions, runner: Runner) -> DocumentOptions:
    stored = taxonomies(runner, "Topic")
    if options.taxonomy and options.taxonomy not in stored:
        raise unknown("taxonomy", options.taxonomy, stored)
    if not options.taxonomy and len(stored) > 1:
        raise InputError(f"Choose one of the taxonomies {stored} with --taxonomy.")
    taxonomy = options.taxonomy or next(iter(stored), None)
    topics = f"""
        MATCH (topic:Topic {{taxonomy: $taxonomy}}) WHERE NOT {own_node("topic")}
        AND topic.id IS :: STRING | INTEGER | FLOAT AND topic.id IS NOT NULL"""
    pair = "[topic.id, coalesce(topic.name, topic.id)]"
    pairs = read_column(runner, topics, pair, taxonomy=taxonomy)
    names = dict(sorted((as_text(id), as_text(name)) for id, name in pairs))
    return replace(options, taxonomy=taxonomy, topics=names)


def _example(stage: Stage, paper_index: str | None) -> str | None:
    if not stage.link_counts:
        return None
    relation = next(
        (each for each in stage.link_counts if each.type == CITES.type),
        next(iter(stage.link_counts)),
    )
    flags = {"label": relation.source}
    if paper_index and relation.source == "Paper" and (word := _common_word(stage)):
        flags = {"search": word, "index": paper_index}
    flags["relationship" if relation.source == relation.target else "through"] = relation.type
    if next(stage.links(relation.type))[2] is not None and "relationship" in flags:
        flags["weight"] = "weight"
    return "divgraph rank " + " ".join(
        f"--{name} {shlex.quote(each)}" for name, each in flags.items()
    )


def _common_word(stage: Stage) -> str | None:
    titles = " ".join(paper.get("title", "") for _, paper in islice(stage.nodes("Paper"), 1000))
    words = Counter(re.findall(r"\b[a-z]{7,}\b", titles.lower()))
    return max(words, key=words.__getitem__, default=None)
