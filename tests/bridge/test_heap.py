"""On a small heap a large call works, or is refused alone. None exhausts the heap."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from neo4j import Query
from neo4j.exceptions import Neo4jError, TransientError

from divgraph.local.server import LocalServer
from tests.conftest import SERVER

pytestmark = pytest.mark.slow

REFUSAL = "dbms.memory.transaction.total.max"
CANDIDATES = """
    MATCH (node:Document) UNWIND range(1, $copies) AS copy
    WITH collect({node: node, score: copy}) AS candidates
    CALL divgraph.rank.stream({candidates: candidates}) YIELD rank RETURN count(rank)"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, optimised_java):
    monitor = {"db.transaction.monitor.check.interval": "100ms"}
    home = tmp_path_factory.mktemp("heap")
    server = LocalServer(home, release=SERVER["release"], heap="400m", settings=monitor)

    def run(statement, timeout=180, **parameters):
        with driver.session() as session:
            return session.run(Query(statement, timeout=timeout), parameters).value()

    try:
        with server.start().driver() as driver:
            run(
                """
                CREATE (root:Topic {id: 'root'})
                FOREACH (number IN range(1, 20) |
                    CREATE (topic:Topic {id: toString(number)})-[:SUBTOPIC_OF]->(root)
                    FOREACH (step IN range(1, 50) |
                        CREATE (:Document {vector: [sin(number), cos(number), step / 100.0]})
                            -[:HAS_TOPIC]->(topic)))
                """
            )
            yield run
    finally:
        server.stop()


def test_a_huge_argument(run):
    assert run(CANDIDATES, copies=700) == [10]


def test_several_large_arguments_at_once(run):
    with ThreadPoolExecutor(4) as clients:
        calls = [clients.submit(run, CANDIDATES, copies=250) for _ in range(4)]
    for call in calls:
        assert REFUSAL in call.exception().message if call.exception() else call.result() == [10]


def test_an_argument_that_cypher_never_holds_whole(run):
    with pytest.raises(TransientError, match=f"this call's arguments.*{REFUSAL}"):
        run("CALL divgraph.rank.stream({candidates: range(1, 100000000)})")


def test_millions_of_distinct_dates(run):
    query = """
        MATCH (node:Document) UNWIND range(1, 3000) AS second
        RETURN node, 1 AS score, datetime({epochSeconds: 3000 * id(node) + second}) AS group"""
    with pytest.raises(TransientError, match=REFUSAL):
        run("CALL divgraph.rank.stream({query: $query, maxPerGroup: 1})", query=query)


def test_a_huge_result(run):
    run("CALL divgraph.topics.fit('model', {embedding: 'vector'})")
    predict = """
        MATCH (node:Document) UNWIND range(1, $copies) AS copy
        WITH collect(node) AS nodes
        CALL divgraph.topics.predict('model', {nodes: nodes, k: 20}) YIELD rank
        RETURN count(rank)"""
    with pytest.raises(TransientError, match=f"this call's result.*{REFUSAL}"):
        run(predict, copies=40)
    assert run(predict, copies=5) == [100_000]


def test_afterwards_timeouts_still_fire(run):
    run("UNWIND range(1, 50000) AS i CREATE (:Point {score: rand(), vector: [rand(), rand()]})")
    long = {"label": "Point", "score": "score", "embedding": "vector", "k": 50_000}
    with pytest.raises(Neo4jError, match="TransactionTimedOut"):
        run("CALL divgraph.rank.stream($config)", timeout=3, config=long)
    assert run(CANDIDATES, copies=1) == [10]
