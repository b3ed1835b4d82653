"""Stored rankings: (:DiverseRanking)-[:RANKED]->(node), and -[:RANKED_FOR]->(owner)."""

import json
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from divgraph.errors import InputError
from divgraph.results.ranking import Metrics, Pick, Ranking
from divgraph.store.named import NamedStore
from divgraph.store.nodes import PROPERTIES, carried
from divgraph.store.ownership import RANKING, own_relationship
from divgraph.store.runner import Runner

RETRY_SECONDS = 0.1  # Long enough for a commit under way to be applied.

_PICK_FIELDS = ("element_id", "rank", "score", "gain", "covers")
_RANKINGS = NamedStore("stored ranking", RANKING, format=1)
names, drop = _RANKINGS.names, _RANKINGS.drop


def write(
    runner: Runner,
    name: str,
    ranking: Ranking,
    owner: str | None,
    options: Mapping[str, Any],
    omitted: Sequence[str],
) -> None:
    """Replace the named ranking. The picks' element ids must hold in this transaction."""
    [owners] = _RANKINGS.replace(
        runner,
        name,
        {
            "checksum": _checksum(ranking),
            "options": json.dumps(options, ensure_ascii=False),
            "omitted": list(omitted) or None,
            **asdict(ranking.metrics),
        },
        f"""
        CALL (stored) {{
            MATCH (stored)-[old:RANKED|RANKED_FOR]->()
            WHERE {own_relationship("old", "RANKED", "RANKED_FOR")}
            DELETE old
        }}
        CALL (stored) {{
            UNWIND $picks AS pick
            MATCH (node) WHERE elementId(node) = pick.element_id
            CREATE (stored)-[:RANKED {{
                rank: pick.rank, score: pick.score, gain: pick.gain, covers: pick.covers
            }}]->(node)
        }}
        CALL (stored) {{
            MATCH (owner) WHERE elementId(owner) = $owner
            CREATE (stored)-[:RANKED_FOR]->(owner)
            RETURN count(owner) AS owners
        }}
        RETURN format, owners
        """,
        picks=[{name: getattr(pick, name) for name in _PICK_FIELDS} for pick in ranking],
        owner=owner,
    )
    if owner is not None and not owners:
        raise InputError(f"owner: node {owner} has been deleted.")


def read(runner: Runner, name: str) -> Ranking:
    """A read takes no locks, so it can catch a commit half applied: the checksum tells."""
    earlier = None
    while True:
        if (stored := _RANKINGS.find(runner, name)) is None:
            raise _RANKINGS.unknown(runner, name)
        only = json.loads(stored["options"]).get("properties")
        rows = runner.run(
            f"""
            {_RANKINGS.match}
            MATCH (stored)-[pick:RANKED]->(node) WHERE {own_relationship("pick", "RANKED")}
            RETURN pick.rank, pick.score, pick.gain, pick.covers, elementId(node), {PROPERTIES}
            ORDER BY pick.rank
            """,
            name=name,
            only=only,
            omitted=stored.get("omitted", []),
        )
        maps = carried(runner, [row[5:] for row in rows], only)
        picks = [
            Pick(rank, score, gain, covers, element_id=element_id, properties=properties)
            for (rank, score, gain, covers, element_id, *_), properties in zip(
                rows, maps, strict=True
            )
        ]
        # If the user has deleted a pick, the checksum never matches. Two equal reads then suffice.
        checksum = _checksum(picks)
        is_whole = checksum == stored["checksum"] or (stored, checksum) == earlier
        # The checksum does not cover the metrics, which a commit also changes one by one.
        if is_whole and _RANKINGS.find(runner, name) == stored:
            break
        earlier = stored, checksum
        time.sleep(RETRY_SECONDS)
    metrics: list[Any] = [stored.get(each.name) for each in fields(Metrics)]
    return Ranking(tuple(picks), Metrics(*metrics))


def _checksum(picks: Sequence[Pick]) -> int:
    values = [(pick.rank, pick.score, pick.element_id) for pick in picks]
    return zlib.crc32(json.dumps(values).encode())
