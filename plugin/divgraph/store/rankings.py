"""Stored rankings: (:DiverseRanking)-[:RANKED]->(node), and -[:RANKED_FOR]->(owner)."""

import json
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from divgraph.core.ranking import Metrics, Pick, Ranking
from divgraph.errors import DivGraphError, InputError, unknown
from divgraph.store.nodes import PROPERTIES
from divgraph.store.runner import Runner

FORMAT = 1
SETTLING_SECONDS = 0.1


def write(
    runner: Runner,
    name: str,
    ranking: Ranking,
    owner: str | None,
    options: Mapping[str, Any],
    omitted: Sequence[str],
) -> None:
    """Replace the named ranking. The picks' element ids must hold in this transaction."""
    # The first SET takes the ranking's lock, so the DELETE sees all that the last writer stored.
    [(stored_format, owners)] = runner.run(
        """
        MERGE (ranking:DiverseRanking {name: $name})
        SET ranking.createdAt = datetime()
        WITH ranking, ranking.format AS format
        SET ranking += $properties
        WITH ranking, format
        CALL (ranking) { MATCH (ranking)-[old:RANKED|RANKED_FOR]->() DELETE old }
        CALL (ranking) {
            UNWIND $picks AS pick
            MATCH (node) WHERE elementId(node) = pick.node
            CREATE (ranking)-[:RANKED {
                rank: pick.rank, score: pick.score, gain: pick.gain, covers: pick.covers
            }]->(node)
        }
        CALL (ranking) {
            MATCH (owner) WHERE elementId(owner) = $owner
            CREATE (ranking)-[:RANKED_FOR]->(owner)
            RETURN count(owner) AS owners
        }
        RETURN format, owners
        """,
        name=name,
        properties={
            "format": FORMAT,
            "checksum": _checksum(ranking),
            "options": json.dumps(options, ensure_ascii=False),
            "omitted": list(omitted) or None,
            **asdict(ranking.metrics),
        },
        picks=[
            {
                "node": pick.element_id,
                "rank": pick.rank,
                "score": pick.score,
                "gain": pick.gain,
                "covers": pick.covers,
            }
            for pick in ranking
        ],
        owner=owner,
    )
    if stored_format is not None:
        _check_format(name, stored_format)
    if owner is not None and not owners:
        raise InputError(f"owner: node {owner} has been deleted.")


def read(runner: Runner, name: str) -> Ranking:
    """A read takes no locks, so it can catch a commit half applied: the checksum tells."""
    earlier = None
    while True:
        stored = _header(runner, name)
        rows = runner.run(
            f"""
            MATCH (:DiverseRanking {{name: $name}})-[pick:RANKED]->(node)
            RETURN pick.rank, pick.score, pick.gain, pick.covers, elementId(node), {PROPERTIES}
            ORDER BY pick.rank
            """,
            name=name,
            omitted=stored.get("omitted", []),
        )
        picks = [
            Pick(rank, score, gain, covers, element_id=element_id, properties=dict(properties))
            for rank, score, gain, covers, element_id, properties in rows
        ]
        # A list that has lost a node never matches again, so it is taken once it stands still.
        checksum = _checksum(picks)
        if checksum == stored.get("checksum") or (stored, checksum) == earlier:
            break
        earlier = stored, checksum
        time.sleep(SETTLING_SECONDS)
    metrics: list[Any] = [stored.get(each.name) for each in fields(Metrics)]
    return Ranking(tuple(picks), Metrics(*metrics))


def names(runner: Runner, among: Sequence[str] | None = None) -> list[str]:
    """The names of the stored rankings, sorted: all, or those among the given."""
    condition = "IS NOT NULL" if among is None else "IN $among"
    rows = runner.run(
        f"""
        MATCH (ranking:DiverseRanking) WHERE ranking.name {condition}
        RETURN ranking.name AS name ORDER BY name
        """,
        among=among,
    )
    return [name for (name,) in rows]


def drop(runner: Runner, name: str) -> bool:
    dropped: bool = runner.one(
        "MATCH (ranking:DiverseRanking {name: $name}) DETACH DELETE ranking RETURN count(*) > 0",
        name=name,
    )[0]
    return dropped


def _checksum(picks: Sequence[Pick]) -> int:
    values = [(pick.rank, pick.score, pick.element_id) for pick in picks]
    return zlib.crc32(json.dumps(values).encode())


def _header(runner: Runner, name: str) -> dict[str, Any]:
    rows = runner.run(
        "MATCH (ranking:DiverseRanking {name: $name}) RETURN properties(ranking)", name=name
    )
    if not rows:
        raise unknown("stored ranking", name, names(runner)[:10_000])
    _check_format(name, rows[0][0].get("format"))
    return dict(rows[0][0])


def _check_format(name: str, stored_format: Any) -> None:
    if stored_format != FORMAT:
        raise DivGraphError(
            f"The ranking {name!r} is stored in format {stored_format}, and this divgraph knows "
            f"only format {FORMAT}. Upgrade divgraph, or drop the ranking."
        )
