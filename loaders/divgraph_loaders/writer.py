"""Writes a stage to Neo4j. Every batch adds only what is missing, so any load can be run again."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from divgraph.base.batching import batched
from divgraph.base.parallel import in_threads
from divgraph.base.progress import Progress
from divgraph.store.bolt import BoltDatabase
from divgraph.store.names import quoted
from divgraph.store.ownership import LOAD, TYPES, own_relationship
from divgraph.store.runner import Runner
from divgraph_loaders import checks, ledger, schema
from divgraph_loaders.keys import Key, StoredNode
from divgraph_loaders.records import Relation
from divgraph_loaders.stage import Stage, StagedNode

T = TypeVar("T")

NODE_BATCH = 5_000
TEXT_BATCH = 5_000_000  # Characters.
LINK_BATCH = 50_000
THREADS = 2


def _node_batches(nodes: Iterable[StagedNode]) -> Iterator[list[StagedNode]]:
    """Fewer at a time where their texts are long."""
    batch, size = [], 0
    for node in nodes:
        batch.append(node)
        size += len(node[1].get("text", ""))
        if len(batch) == NODE_BATCH or size > TEXT_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Writer:
    def __init__(
        self,
        database: BoltDatabase,
        stage: Stage,
        prefix: str,
        taxonomy: str | None,
        progress: Progress,
    ) -> None:
        self._database = database
        self._stage = stage
        self._taxonomy = taxonomy
        self._progress = progress
        labels = [*stage.node_counts, *(relation.target for relation in stage.link_counts)]
        self._keys = {
            # Nodes of an earlier load have no prefix.
            label: Key(
                label,
                prefix if label in stage.node_counts else "",
                taxonomy if label == "Topic" else None,
            )
            for label in labels
        }
        self.entry = ledger.Entry(f"{stage.fingerprint} {prefix!r} {taxonomy!r}")

    def begin(self, format: str, merge: bool) -> None:
        """Check the stage against the database, and only then enter the load in the ledger."""
        stage, database, keys = self._stage, self._database, self._keys
        for label, key in keys.items():
            keys[label] = database.read(partial(key.adapted, merge))
        stored = checks.check_ids(database, stage, keys, merge, self.entry)
        checks.check_unique(database, stage, keys)
        unique = {label: keys[label].properties for label in stage.node_counts}
        with schema.constrained(database, [*unique.items(), (LOAD, ["fingerprint"])]):
            database.write(partial(self.entry.begin, format, list(stage.node_counts), stored))

    def write(self) -> int:
        """Store the stage, and count the nodes and relationships that are new."""
        stage = self._stage
        new = 0
        for label, total in stage.node_counts.items():
            batches = _node_batches(stage.nodes(label))
            new += self._store(label, total, batches, partial(self._nodes, label))
        all_new = new == sum(stage.node_counts.values())
        for relation, total in stage.link_counts.items():
            links = batched(stage.links(relation.type), LINK_BATCH)
            new += self._store(relation.type, total, links, partial(self._links, relation, all_new))
        return new

    def _store(
        self,
        name: str,
        total: int,
        batches: Iterator[list[T]],
        store: Callable[[list[T], Runner], int],
    ) -> int:
        """Run a transaction for each batch, a few at once."""

        def write(batch: list[T]) -> tuple[int, int]:
            return len(batch), self._database.write(partial(store, batch))

        new = done = 0
        self._progress(f"Storing {name}", done, total)
        for size, created in in_threads(write, batches, THREADS, ahead=THREADS - 1):
            new, done = new + created, done + size
            self._progress(f"Storing {name}", done, total)
        return new

    def _stored(self, key: Key, ids: list[str], runner: Runner) -> dict[str, StoredNode]:
        found = key.find(ids, key.label in self._stage.node_counts, runner)
        return {
            id: same[0] for id, nodes in found.items() if (same := key.exact_matches(id, nodes))
        }

    def _nodes(self, label: str, batch: list[StagedNode], runner: Runner) -> int:
        key = self._keys[label]
        stored = self._stored(key, [id for id, _ in batch], runner)
        new, gaps = [], []
        for id, properties in batch:
            if (node := stored.get(id)) is None:
                new.append(key.new(id) | properties)
            elif missing := {
                name: properties[name] for name in properties.keys() - node.properties
            }:
                gaps.append([node.id, missing])
        runner.run(f"UNWIND $new AS row CREATE (node:{quoted(label)}) SET node = row", new=new)
        if gaps:
            fill = f"""
                UNWIND $gaps AS gap WITH gap[0] AS id, gap[1] AS missing {key.match(indexed=True)}
                SET node += missing"""
            runner.run(fill, gaps=gaps, **key.scope)
        self.entry.add(len(new), runner)
        return len(new)

    def _links(
        self, relation: Relation, all_new: bool, batch: list[tuple[str, str, Any]], runner: Runner
    ) -> int:
        """Each end is looked up once. Between nodes that are all new, nothing can be a repeat."""
        sources, targets, weights = zip(*batch, strict=True)
        type = quoted(relation.type)
        weighted = any(weight is not None for weight in weights)
        users = (
            f"WHERE NOT {own_relationship('old', relation.type)}" if relation.type in TYPES else ""
        )
        unless_stored = f"WHERE NOT EXISTS {{ (source)-[old:{type}]->(target) {users} }}"
        statement = f"""
            WITH [id IN $sourceIds | {self._find(relation.source)}] AS sources,
                 [id IN $targetIds | {self._find(relation.target)}] AS targets
            UNWIND range(0, size($sources) - 1) AS i
            WITH i, sources[$sources[i]] AS source, targets[$targets[i]] AS target
            {"" if all_new else unless_stored}
            CREATE (source)-[:{type} {"{weight: $weights[i]}" if weighted else ""}]->(target)
            RETURN count(*)"""
        source_ids, source_positions = _factorised(sources)
        target_ids, target_positions = _factorised(targets)
        new: int = runner.one(
            statement,
            sourceIds=self._as_stored(relation.source, source_ids, runner),
            targetIds=self._as_stored(relation.target, target_ids, runner),
            sources=source_positions,
            targets=target_positions,
            weights=list(weights) if weighted else None,
            taxonomy=self._taxonomy,
        )[0]
        self.entry.add(0, runner)
        return new

    def _as_stored(self, label: str, ids: list[str], runner: Runner) -> list[Any]:
        key = self._keys[label]
        stored = self._stored(key, ids, runner) if key.numbers else {}
        return [stored[id].id if id in stored else key.prefix + id for id in ids]

    def _find(self, label: str) -> str:
        match = self._keys[label].match(indexed=label in self._stage.node_counts)
        return f"COLLECT {{ {match} RETURN node }}[0]"


def _factorised(ids: Iterable[str]) -> tuple[list[str], list[int]]:
    """The distinct ids, and the position of each id among them."""
    distinct: dict[str, int] = {}
    positions = [distinct.setdefault(id, len(distinct)) for id in ids]
    return list(distinct), positions
