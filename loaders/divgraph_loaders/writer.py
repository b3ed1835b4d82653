"""Writes a stage to Neo4j. Every batch adds only what is missing, so any load can be run again."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from divgraph.errors import InputError
from divgraph.progress import Progress
from divgraph.store.bolt import BoltDatabase
from divgraph.store.names import quoted
from divgraph.store.runner import Runner
from divgraph_loaders import ledger, schema
from divgraph_loaders.records import Relation
from divgraph_loaders.stage import Stage, StagedNode

T = TypeVar("T")

NODE_BATCH = 5_000
TEXT_BATCH = 5_000_000  # Characters.
LINK_BATCH = 50_000
THREADS = 2


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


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
    """Nodes are always found by their `id` property: Neo4j reuses its own ids."""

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
        self._prefix = prefix
        self._taxonomy = taxonomy
        self._progress = progress
        self.entry = ledger.Entry(f"{stage.fingerprint} {prefix!r} {taxonomy!r}")

    def write(self, format: str, merge: bool) -> int:
        """Store the stage, and count the nodes and relationships that are new."""
        stage, database = self._stage, self._database
        stored = self._check_ids(merge)
        for rule in database.write(partial(schema.unique_properties, list(stage.node_counts))):
            self._check_unique(*rule)
        for label in stage.node_counts:
            schema.constrain(database, label, self._key(label))
        schema.constrain(database, ledger.LABEL, ["fingerprint"])
        database.write(partial(self.entry.begin, format, list(stage.node_counts), stored))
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
        new = done = 0
        running: deque[tuple[int, Future[int]]] = deque()
        self._progress(f"Storing {name}", done, total)
        with ThreadPoolExecutor(THREADS) as pool:
            while done < total:
                for batch in islice(batches, THREADS - len(running)):
                    work = partial(store, batch)
                    running.append((len(batch), pool.submit(self._database.write, work)))
                size, oldest = running.popleft()
                new += oldest.result()
                done += size
                self._progress(f"Storing {name}", done, total)
        return new

    def _scope(self, label: str) -> dict[str, str]:
        return {"taxonomy": self._taxonomy} if label == "Topic" and self._taxonomy else {}

    def _key(self, label: str) -> list[str]:
        return [*self._scope(label), "id"]

    def _match(self, label: str) -> str:
        """Cypher that finds the `node` with an `id` of the input."""
        scope = "taxonomy: $taxonomy, " if self._scope(label) else ""
        if label not in self._stage.node_counts:  # An earlier load's, so it has no prefix.
            return f"MATCH (node:{quoted(label)} {{{scope}id: id}})"
        # Without the hint, a plan made while the label was empty would scan it for each id.
        node, key = f"node:{quoted(label)}", ", ".join(self._key(label))
        return f"MATCH ({node} {{{scope}id: $prefix + id}}) USING INDEX SEEK {node}({key})"

    def _one(self, runner: Runner, statement: str, **parameters: Any) -> Any:
        return runner.one(statement, prefix=self._prefix, taxonomy=self._taxonomy, **parameters)[0]

    def _stored(self, label: str, ids: list[str], runner: Runner) -> dict[str, list[str]]:
        """Those of the ids that are in the database, each with the names of its properties."""
        statement = f"UNWIND $ids AS id {self._match(label)} RETURN collect([id, keys(node)])"
        return dict(self._one(runner, statement, ids=ids))

    def _scanned(self, label: str, ids: list[str], runner: Runner) -> dict[str, list[str]]:
        """The same for a label with no index: a load that is refused leaves none behind."""
        statement = f"""
            MATCH (node:{quoted(label)} {"{taxonomy: $taxonomy}" if self._scope(label) else ""})
            WITH node, $ids[CASE WHEN node.id IS :: STRING THEN node.id END] AS id
            WHERE id IS NOT NULL RETURN collect([id, keys(node)])"""
        return dict(self._one(runner, statement, ids={self._prefix + id: id for id in ids}))

    def _check_ids(self, merge: bool) -> int:
        """Count the input's nodes that are stored, and stop if another source stored any."""
        stored, example = 0, None
        for label in self._stage.node_counts:
            if not self._database.read(partial(schema.count, label)):
                continue
            indexed = schema.indexes(self._database, "RANGE", label, self._key(label))
            find = self._stored if indexed else self._scanned
            for ids in batched((id for id, _ in self._stage.nodes(label)), 10 * NODE_BATCH):
                found = self._database.read(partial(find, label, ids))
                stored += len(found)
                example = example or next(((label, id) for id in found), None)
        if example and not merge and stored > self._database.read(self.entry.nodes):
            label, id = example
            apart = "--taxonomy NAME" if self._scope(label) else "--id-prefix TEXT"
            raise InputError(
                f"The database has {stored:,} of these ids from another source, such as the "
                f"{label} {self._prefix + id!r}. If they are the same nodes, add --merge; "
                f"to keep them apart, add {apart}."
            )
        return stored

    def _check_unique(self, constraint: str, label: str, property: str) -> None:
        """Stop now, not half-way, for a rule such as unique titles that the input would break."""
        statement = f"""
            UNWIND $rows AS row MATCH (node:{quoted(label)} {{{quoted(property)}: row[1]}})
            WHERE node.id IS NULL OR node.id <> $prefix + row[0] RETURN min(row[1])"""
        rows = ((id, node[property]) for id, node in self._stage.nodes(label) if property in node)
        clashes = (
            self._database.read(partial(self._one, statement=statement, rows=batch))
            for batch in batched(rows, NODE_BATCH)
        )
        for value in chain([self._stage.repeated_value(label, property)], clashes):
            if value is not None:
                raise InputError(
                    f"The database's constraint {constraint!r} allows only one {label} with the "
                    f"{property} {value!r}. Drop that constraint, or load into another database."
                )

    def _nodes(self, label: str, batch: list[StagedNode], runner: Runner) -> int:
        stored = self._stored(label, [id for id, _ in batch], runner)
        new, gaps = [], []
        for id, properties in batch:
            if id not in stored:
                new.append({**self._scope(label), "id": self._prefix + id, **properties})
            elif missing := {key: properties[key] for key in properties.keys() - stored[id]}:
                gaps.append([id, missing])
        runner.run(f"UNWIND $new AS row CREATE (node:{quoted(label)}) SET node = row", new=new)
        if gaps:
            fill = f"""
                UNWIND $gaps AS gap WITH gap[0] AS id, gap[1] AS missing {self._match(label)}
                SET node += missing RETURN count(*)"""
            self._one(runner, fill, gaps=gaps)
        self.entry.add(len(new), runner)
        return len(new)

    def _links(
        self, relation: Relation, all_new: bool, batch: list[tuple[str, str, Any]], runner: Runner
    ) -> int:
        """Each end is looked up once. Between nodes that are all new, nothing can be a repeat."""
        sources, targets, weights = zip(*batch, strict=True)
        type = quoted(relation.type)
        weighted = any(weight is not None for weight in weights)
        statement = f"""
            WITH [id IN $sourceIds | {self._find(relation.source)}] AS sources,
                 [id IN $targetIds | {self._find(relation.target)}] AS targets
            UNWIND range(0, size($sources) - 1) AS i
            WITH i, sources[$sources[i]] AS source, targets[$targets[i]] AS target
            {"" if all_new else f"WHERE NOT EXISTS {{ (source)-[:{type}]->(target) }}"}
            CREATE (source)-[:{type} {"{weight: $weights[i]}" if weighted else ""}]->(target)
            RETURN count(*)"""
        source_ids, source_positions = _factorised(sources)
        target_ids, target_positions = _factorised(targets)
        new: int = self._one(
            runner,
            statement,
            sourceIds=source_ids,
            targetIds=target_ids,
            sources=source_positions,
            targets=target_positions,
            weights=list(weights) if weighted else None,
        )
        self.entry.add(0, runner)
        return new

    def _find(self, label: str) -> str:
        return f"COLLECT {{ {self._match(label)} RETURN node }}[0]"


def _factorised(ids: Iterable[str]) -> tuple[list[str], list[int]]:
    """The distinct ids, and the position of each id among them."""
    distinct: dict[str, int] = {}
    positions = [distinct.setdefault(id, len(distinct)) for id in ids]
    return list(distinct), positions
