"""A whole input, checked and without repeats, in a temporary SQLite file.

So a bad last line stops a load before its first write, and memory does not grow with the input.
"""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

from divgraph.errors import InputError
from divgraph_loaders.records import (
    CITES_AUTHOR,
    CO_STARRED,
    HAS_TOPIC,
    Derive,
    Link,
    Node,
    Record,
    Relation,
)

_CHUNK = 5000
_MENTIONS = 100_000

# Each selects source, target and weight from the tables of the types in braces.
_DERIVATIONS = {
    CO_STARRED: """
        SELECT a.source, b.source, count(*) FROM {ACTED_IN} a
        JOIN {ACTED_IN} b ON a.target = b.target AND a.source < b.source GROUP BY 1, 2""",
    CITES_AUTHOR: """
        SELECT a.source, b.source, count(*) FROM {CITES} c
        JOIN {WROTE} a ON a.target = c.source JOIN {WROTE} b ON b.target = c.target
        GROUP BY 1, 2""",
}


class Stage:
    """What a load would store. `fingerprint` is the same whenever the content is."""

    def __init__(self, records: Iterable[Record], *, merge: bool = False) -> None:
        self._sql = sqlite3.connect("")  # SQLite deletes this file itself, even after a kill.
        self._sql.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -16000;
            CREATE TABLE nodes (label, id, properties, place, UNIQUE (label, id));
        """)
        self._tables: dict[Relation, str] = {}
        self._derived: dict[Relation, None] = {}
        self._mentioned: set[tuple[str, str]] = set()  # Recent nodes, to save looking them up.
        self._merge = merge
        self._digest = hashlib.sha256()
        self.skipped: Counter[str] = Counter()
        self.described: set[str] = set()  # The labels whose nodes have more than an id.
        self.link_counts: dict[Relation, int] = {}

        records = iter(records)
        while chunk := list(islice(records, _CHUNK)):
            self._add(chunk)
        for relation in sorted(self._tables, key=lambda each: not each.makes_ends):
            self._settle(relation)
        for relation in self._derived:
            self._derive(relation)
        self.skipped = +self.skipped
        self.fingerprint = self._digest.hexdigest()
        self.node_counts: dict[str, int] = dict(
            self._sql.execute("SELECT label, count(*) FROM nodes GROUP BY 1")
        )

    def nodes(self, label: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """The id and the other properties of each node, in the order of the input."""
        found = self._sql.execute(
            "SELECT id, properties FROM nodes NOT INDEXED WHERE label = ?", [label]
        )
        return ((id, json.loads(properties) if properties else {}) for id, properties in found)

    def links(self, type: str) -> Iterator[tuple[str, str, float | None]]:
        """The source, target and weight of each relationship, by source."""
        for relation, table in self._tables.items():
            if relation.type == type:
                yield from self._sql.execute(f"SELECT * FROM {table}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sql.close()

    def _add(self, chunk: list[Record]) -> None:
        if len(self._mentioned) > _MENTIONS:
            self._mentioned.clear()
        links = defaultdict(list)
        for record in chunk:
            if isinstance(record, Link):
                links[record.relation].append(record[1:])
            elif isinstance(record, Node):
                if record.place or record[:2] not in self._mentioned:
                    self._add_node(record)
            elif isinstance(record, Derive):
                self._derived[record.relation] = None
            else:
                self.skipped[record.reason] += 1
        for relation, found in links.items():
            self._sql.executemany(f"INSERT INTO raw_{self._table(relation)} VALUES (?,?,?)", found)
            self._digest.update(json.dumps([relation[:3], found]).encode())

    def _add_node(self, node: Node) -> None:
        present = {key: value for key, value in node.properties.items() if value not in (None, "")}
        properties = json.dumps(present)
        self._mentioned.add(node[:2])
        row = node.label, node.id, properties, node.place
        if self._sql.execute("INSERT OR IGNORE INTO nodes VALUES (?,?,?,?)", row).rowcount:
            self.described.add(node.label)
            self._digest.update(ascii(row[:3]).encode())
        elif node.place:
            first, place = self._sql.execute(
                "SELECT properties, place FROM nodes WHERE label = ? AND id = ?", row[:2]
            ).fetchone()
            if first != properties and not self._merge:
                raise InputError(
                    f"{node.place}: another {node.label} has the id {node.id!r} ({place}). "
                    "Give each its own id, or keep the first with --merge."
                )
            self.skipped[f"repeated {node.label}"] += 1

    def _table(self, relation: Relation) -> str:
        if relation not in self._tables:
            table = self._tables[relation] = f"links{len(self._tables)}"
            self._sql.executescript(f"""
                CREATE TABLE raw_{table} (source, target, weight);
                CREATE TABLE {table} (source, target, weight, PRIMARY KEY (source, target))
                WITHOUT ROWID;
            """)
        return self._tables[relation]

    def _settle(self, relation: Relation) -> None:
        """Join repeats, adding up their weights, and see that each end is a node."""
        table, sql = self._tables[relation], self._sql
        [given] = sql.execute(f"SELECT count(*) FROM raw_{table}").fetchone()
        count = sql.execute(
            f"INSERT INTO {table} SELECT source, target, sum(weight) FROM raw_{table} GROUP BY 1, 2"
        ).rowcount
        sql.execute(f"DROP TABLE raw_{table}")
        self.skipped[f"repeated {relation.type}"] += given - count
        for end, label in ("source", relation.source), ("target", relation.target):
            if relation.makes_ends:
                sql.execute(
                    f"INSERT OR IGNORE INTO nodes (label, id) "
                    f"SELECT ?, {end} FROM {table} GROUP BY {end}",
                    [label],
                )
            elif relation != HAS_TOPIC:  # Its topics are in the database already.
                loose = sql.execute(
                    f"DELETE FROM {table} WHERE NOT EXISTS "
                    f"(SELECT 1 FROM nodes WHERE label = ? AND id = {end})",
                    [label],
                ).rowcount
                self.skipped[f"{relation.type} whose {label} is not in the input"] += loose
                count -= loose
        if count:
            self.link_counts[relation] = count

    def _derive(self, relation: Relation) -> None:
        tables = {each.type: table for each, table in self._tables.items()}
        try:
            select = _DERIVATIONS[relation].format_map(tables)
        except KeyError:  # The input has no credits or no citations to derive it from.
            return
        credits = tables["ACTED_IN" if relation == CO_STARRED else "WROTE"]
        self._sql.execute(f"CREATE INDEX by_work ON {credits} (target)")
        if count := self._sql.execute(f"INSERT INTO {self._table(relation)} {select}").rowcount:
            self.link_counts[relation] = count
