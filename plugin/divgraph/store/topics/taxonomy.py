"""Topics, and the part of the taxonomy above them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from divgraph.base.spelling import unknown
from divgraph.errors import DivGraphError, InputError
from divgraph.store.names import quoted
from divgraph.store.ownership import own_node, own_relationship
from divgraph.store.runner import Runner
from divgraph.store.topics.documents import is_users_link
from divgraph.store.topics.options import ModelOptions
from divgraph.store.values import read_column

if TYPE_CHECKING:
    from divgraph.taxem.taxonomy import Hierarchy

TOPICS_PER_ROW = 100_000


@dataclass(frozen=True, slots=True)
class Topic:
    node: int
    element_id: str = field(compare=False)
    key: Any = field(compare=False)
    name: Any = field(compare=False)
    taxonomy: Any = field(compare=False)

    @property
    def title(self) -> str:
        return str(self.name or self.key)

    def __repr__(self) -> str:
        return repr(self.key)


def key_of(options: ModelOptions) -> str:
    """The Cypher for the key of `topic`. A topic that has none goes by its name."""
    return f"coalesce(topic.{quoted(options.topic_key)}, topic.{quoted(options.topic_name)})"


def _fields(options: ModelOptions) -> str:
    """The Cypher for the fields of a Topic, from `topic`."""
    name = f"topic.{quoted(options.topic_name)}"
    return f"[id(topic), elementId(topic), {key_of(options)}, {name}, topic.taxonomy]"


def check_parents(runner: Runner, options: ModelOptions) -> None:
    """Refuse a wrong type or direction, either of which would quietly flatten the taxonomy."""
    given, label = options.parent_relationship, quoted(options.topic_label)
    rows = runner.run(
        f"""
        MATCH (source:{label})-[link]->(target:{label})
        WHERE NOT ({own_node("source")} OR {own_relationship("link")} OR {own_node("target")})
        RETURN type(link), count(DISTINCT source), count(DISTINCT target), count(*)
        """
    )
    counts = {type: others for type, *others in rows}
    if given.strip("<>") not in counts and (counts or given != ModelOptions.parent_relationship):
        raise unknown(f"relationship between {options.topic_label!r} nodes", given, counts)
    sources, targets, links = counts.get(given, (0, 0, 0))
    if sources < targets == links:  # Each target has one source, as a child has one parent.
        raise InputError(
            f"{given!r} seems to point from parent to child. If so, give parent_relationship "
            f"as {'<' + given!r}; if not, as {given + '>'!r}."
        )


def read_topics(runner: Runner, options: ModelOptions, nodes: Sequence[int]) -> dict[int, Topic]:
    found = runner.one(
        f"MATCH (topic) WHERE id(topic) IN $nodes RETURN collect({_fields(options)})", nodes=nodes
    )[0]
    return {fields[0]: Topic(*fields) for fields in found}


def read_taxonomy(
    runner: Runner, options: ModelOptions, nodes: Sequence[int]
) -> tuple[dict[int, Topic], "Hierarchy"]:
    """These topics and their ancestors by node id, and their hierarchy."""
    from divgraph.taxem.taxonomy import Hierarchy  # It imports pandas, which labelling is spared.

    type, label = options.parent_relationship.strip("<>"), quoted(options.topic_label)
    tail, head = ("<-", "-") if options.parent_relationship.startswith("<") else ("-", "->")
    ancestors = f"""
        MATCH (start) WHERE id(start) IN $nodes
        MATCH (start){tail}[:{quoted(type)}*0..]{head}(topic:{label})
        WITH DISTINCT topic WHERE NOT {own_node("topic")}"""
    parents = f"""[
        (topic){tail}[link:{quoted(type)}]{head}(parent:{label})
        WHERE {is_users_link("link", [type], "parent")} | id(parent)
    ]"""
    rows = read_column(
        runner, ancestors, f"[{_fields(options)}, {parents}]", TOPICS_PER_ROW, nodes=nodes
    )
    topic_at = {fields[0]: Topic(*fields) for fields, _ in rows}
    parents_of = {fields[0]: sorted(set(parents)) for fields, parents in rows}
    if not topic_at.keys() >= set(nodes).union(*parents_of.values()):
        raise DivGraphError(
            f"A topic was just deleted, or has lost its label {options.topic_label!r}."
        )
    return topic_at, Hierarchy(
        (topic_at[node], [topic_at[parent] for parent in parents_of[node]])
        for node in sorted(topic_at)
    )


def taxonomy_of(topics: Sequence[Topic]) -> str | None:
    """The one taxonomy that the topics of a fit belong to, if they name one."""
    for topic in topics:
        if topic.key is None:
            raise InputError(
                f"The topic {topic.element_id} has neither a key nor a name. "
                "topic_key and topic_name say which properties hold them."
            )
    named = sorted({topic.taxonomy for topic in topics if isinstance(topic.taxonomy, str)})
    if len(named) > 1:
        raise InputError(
            f"The documents have topics of several taxonomies: {', '.join(map(repr, named))}. "
            "Choose one with the option taxonomy."
        )
    return named[0] if all(isinstance(topic.taxonomy, str) for topic in topics) else None
