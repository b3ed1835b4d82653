"""The bodies of the procedures `divgraph.rank.*`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from divgraph.base.kinds import NAME
from divgraph.errors import InputError
from divgraph.rank.operation import rank
from divgraph.rank.options import RankOptions
from divgraph.results.ranking import Ranking
from divgraph.store import rankings
from divgraph.store.runner import Database, NodeRef

Rows = Iterator[dict[str, Any]]


def stream(database: Database, config: Mapping[str, Any] | None) -> Rows:
    for pick in _rank(database, config):
        yield {
            "node": NodeRef(str(pick.element_id)),
            "rank": pick.rank,
            "score": pick.score,
            "gain": pick.gain,
            "covers": pick.covers,
            "covered": None if pick.covered is None else [*map(NodeRef, pick.covered)],
            "via": pick.via and NodeRef(pick.via),
            "replaces": None if pick.replaces is None else [*map(NodeRef, pick.replaces)],
            "properties": None if (config or {}).get("properties") is None else pick.properties,
        }


def write(database: Database, name: str, config: Mapping[str, Any] | None) -> Rows:
    yield {"name": name, **_summary(_rank(database, config, NAME.check("name", name)))}


def stats(database: Database, config: Mapping[str, Any] | None) -> Rows:
    yield _summary(_rank(database, config))


def drop(database: Database, name: str) -> Rows:
    NAME.check("name", name)
    yield {"name": name, "dropped": database.write(lambda runner: rankings.drop(runner, name))}


def _rank(database: Database, config: Mapping[str, Any] | None, name: str | None = None) -> Ranking:
    given = config or {}
    if given.get("write") is not None:
        raise InputError("write is no option here: call divgraph.rank.write(name, config).")
    return rank(database, RankOptions.of({**given, "write": name}), properties=False)


def _summary(ranking: Ranking) -> dict[str, Any]:
    return {"picks": len(ranking), "metrics": asdict(ranking.metrics)}
