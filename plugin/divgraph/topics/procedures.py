"""The `divgraph.topics.*` procedures. Their signatures are in TopicProcedures.java."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from divgraph.base.kinds import NAME
from divgraph.base.options import camel_case
from divgraph.store.runner import Database, NodeRef
from divgraph.topics import labelling, predicting
from divgraph.topics.options import EvaluateOptions, FitOptions, PredictOptions, WriteOptions

Config = Mapping[str, Any] | None
Rows = Iterator[dict[str, Any]]


def fit(database: Database, name: str, config: Config) -> Rows:
    from divgraph.topics import training

    yield _row(training.fit(database, NAME.check("name", name), FitOptions.of(config or {})))


def predict(database: Database, name: str, config: Config) -> Rows:
    options = PredictOptions.of(config or {})
    for each in predicting.predict(database, NAME.check("name", name), options):
        yield {
            "index": each.index,
            "node": each.element_id and NodeRef(each.element_id),
            "rank": each.rank,
            "topic": each.topic_element_id and NodeRef(each.topic_element_id),
            "distance": each.distance,
            "margin": each.margin,
        }


def write(database: Database, name: str, config: Config) -> Rows:
    options = WriteOptions.of(config or {})
    yield _row(labelling.write(database, NAME.check("name", name), options, atomic=True))


def evaluate(database: Database, name: str, config: Config) -> Rows:
    from divgraph.topics import evaluation

    options = EvaluateOptions.of(config or {})
    yield _row(evaluation.evaluate(database, NAME.check("name", name), options))


def drop(database: Database, name: str) -> Rows:
    yield {"name": name, "dropped": labelling.drop(database, NAME.check("name", name))}


def _row(result: Any) -> dict[str, Any]:
    return asdict(result, dict_factory=lambda pairs: {camel_case(key): each for key, each in pairs})
