"""A whole input, checked and without repeats, in a temporary SQLite file.

So a bad last line stops a load before its first write, and memory does not grow with the input.
"""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Self

from divgraph.base.batching import batched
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
    Skipped,
)

StagedNode = tuple[str, dict[str, Any]]

_ROWS_PER_INSERT = 1000
_MENTIONS_IN_MEMORY = 100_000
_LONGEST_ID = 1000  # Characters. An index takes keys of about 8 kB.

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


def _row(node: Node) -> tuple[str, str, str]:
    present = {key: value for key, value in node.properties.items() if value not in (None, "")}
    return node.label, node.id, json.dumps(present)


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
        self._merge = merge
        self._digest = hashlib.sha256()
        self.skipped: Counter[str] = Counter()
        self.link_counts: dict[Relation, int] = {}

        self._add(records)
        for relation in sorted(self._tables, key=lambda each: not each.creates_ends):
            self._finish_links(relation)
        self.fingerprint = self._digest.hexdigest()
        for relation in self._derived:
            self._derive(relation)
        self._check_lengths()
        self.skipped = +self.skipped
        self.node_counts: dict[str, int] = dict(
            self._sql.execute("SELECT label, count(*) FROM nodes GROUP BY 1")
        )

    def nodes(self, label: str) -> Iterator[StagedNode]:
        """The id and the other properties of each node, in the order of the input."""
        found = self._sql.execute(
            "SELECT id, properties FROM nodes NOT INDEXED WHERE label = ?", [label]
        )
        return ((id, json.loads(properties) if properties else {}) for id, properties in found)

    def has_properties(self, label: str) -> bool:
        described = "SELECT 1 FROM nodes WHERE label = ? AND properties IS NOT NULL"
        return self._sql.execute(described, [label]).fetchone() is not None

    def repeated_value(self, label: str, property: str) -> Any:
        """A value that two nodes of a label share, if any do."""
        statement = """
            SELECT value FROM nodes, json_each(properties) WHERE label = ? AND key = ?
            GROUP BY value HAVING count(*) > 1"""
        return next(self._sql.execute(statement, [label, property]), [None])[0]

    def links(self, type: str) -> Iterator[tuple[str, str, float | None]]:
        """The source, target and weight of each relationship, by source."""
        tables = [table for relation, table in self._tables.items() if relation.type == type]
        return self._sql.execute(f"SELECT * FROM {tables[0]}") if tables else iter(())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sql.close()

    def _add(self, records: Iterable[Record]) -> None:
        links: dict[Relation, list[Any]] = defaultdict(list)
        mentions: dict[tuple[str, str], Node] = {}
        for record in records:
            if type(record) is Link:
                values = links[record.relation]
                values += record[1:]
                if len(values) == 3 * _ROWS_PER_INSERT:
                    self._insert(f"raw_{self._table(record.relation)}", links.pop(record.relation))
            elif type(record) is Node and record.place:
                self._define(record)
            elif type(record) is Node:
                mentions.setdefault(record[:2], record)
                if len(mentions) == _MENTIONS_IN_MEMORY:
                    self._mention(mentions)
            elif type(record) is Derive:
                self._derived[record.relation] = None
            elif type(record) is Skipped:
                self.skipped[record.reason] += 1
        self._mention(mentions)
        for relation, values in links.items():
            self._insert(f"raw_{self._table(relation)}", values)

    def _insert(self, table: str, values: list[Any]) -> None:
        """Add rows of three values, in one statement: twice as fast as `executemany`."""
        rows = ",".join(["(?,?,?)"] * (len(values) // 3))
        self._sql.execute(f"INSERT OR IGNORE INTO {table} VALUES {rows}", values)
        self._digest.update(json.dumps([table, values]).encode())

    def _mention(self, mentions: dict[tuple[str, str], Node]) -> None:
        """Add the nodes that are not staged yet, and empty `mentions`."""
        values = [value for node in mentions.values() for value in _row(node)]
        for batch in batched(values, 3 * _ROWS_PER_INSERT):
            self._insert("nodes (label, id, properties)", batch)
        mentions.clear()

    def _define(self, node: Node) -> None:
        """Add a node that has a line of its own, which another line must not contradict."""
        row = _row(node)
        insert = "INSERT OR IGNORE INTO nodes VALUES (?, ?, ?, ?)"
        if self._sql.execute(insert, (*row, node.place)).rowcount:
            self._digest.update(ascii(row).encode())
            return
        first, place = self._sql.execute(
            "SELECT properties, place FROM nodes WHERE label = ? AND id = ?", row[:2]
        ).fetchone()
        if first != row[2] and not self._merge:
            raise InputError(
                f"{node.place}: another {node.label} has the id {node.id!r} ({place}). "
                "Give each its own id, or keep the first with --merge."
            )
        self.skipped[f"repeated {node.label}"] += 1

    def _table(self, relation: Relation) -> str:
        if relation not in self._tables:
            table = self._tables[relation] = f"links{len(self._tables)}"
            self._digest.update(ascii(relation[:3]).encode())
            self._sql.executescript(f"""
                CREATE TABLE raw_{table} (source, target, weight);
                CREATE TABLE {table} (source, target, weight, PRIMARY KEY (source, target))
                WITHOUT ROWID;
            """)
        return self._tables[relation]

    def _finish_links(self, relation: Relation) -> None:
        """Merge repeated links, adding up their weights, and create or require their end nodes."""
        table, sql = self._tables[relation], self._sql
        [given] = sql.execute(f"SELECT count(*) FROM raw_{table}").fetchone()
        count = sql.execute(
            f"INSERT INTO {table} SELECT source, target, sum(weight) FROM raw_{table} GROUP BY 1, 2"
        ).rowcount
        sql.execute(f"DROP TABLE raw_{table}")
        [weighted] = sql.execute(f"SELECT weight NOT NULL FROM {table} LIMIT 1").fetchone()
        note = " (weights added up)" if weighted else ""
        self.skipped[f"repeated {relation.type}{note}"] += given - count
        for end, label in ("source", relation.source), ("target", relation.target):
            if relation.creates_ends:
                sql.execute(
                    f"INSERT OR IGNORE INTO nodes (label, id) "
                    f"SELECT ?, {end} FROM {table} GROUP BY {end}",
                    [label],
                )
            elif relation != HAS_TOPIC:  # Its topics are in the database already.
                dangling = sql.execute(
                    f"DELETE FROM {table} WHERE NOT EXISTS "
                    f"(SELECT 1 FROM nodes WHERE label = ? AND id = {end})",
                    [label],
                ).rowcount
                self.skipped[f"{relation.type} whose {label} is not in the input"] += dangling
                count -= dangling
        if count:
            self.link_counts[relation] = count

    def _check_lengths(self) -> None:
        too_long = "SELECT label, id, place FROM nodes WHERE length(id) > ?"
        for label, id, place in self._sql.execute(too_long, [_LONGEST_ID]):
            raise InputError(
                f"{place or 'The input'}: the id of a {label} has over {_LONGEST_ID:,} characters. "
                f"It starts {id[:60]!r}."
            )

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
