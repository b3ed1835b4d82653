"""A query within the limit of candidates leaves a heap of 1 GB intact."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from divgraph import DivGraph
from divgraph.local.server import LocalServer
from tests.conftest import SERVER

pytestmark = pytest.mark.slow

QUERY = "MATCH (node:N) UNWIND range(1, $copies) AS copy RETURN node, 1.0 * copy * node.id AS score"
BEST = [*range(1000, 990, -1)]


def request(rows):
    return {"query": QUERY, "parameters": {"copies": rows // 1000}}


def test_millions_of_rows(tmp_path, optimised_java):
    def in_cypher(rows):
        with driver.session() as session:
            call = "CALL divgraph.rank.stream($config) YIELD node RETURN node.id"
            return session.run(call, config=request(rows)).value()

    server = LocalServer(tmp_path, heap="1g", **SERVER)
    try:
        with server.start().driver() as driver, ThreadPoolExecutor(2) as clients:
            driver.execute_query("UNWIND range(1, 1000) AS id CREATE (:N {id: id})")
            assert in_cypher(9_900_000) == BEST
            assert [*clients.map(in_cypher, [7_000_000] * 2)] == [BEST] * 2
            ranking = DivGraph(driver).rank(**request(9_900_000))
            assert [pick.properties["id"] for pick in ranking] == BEST
    finally:
        server.stop()
    assert "OutOfMemory" not in server.log.read_text(encoding="utf-8")
