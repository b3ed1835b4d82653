"""Ten thousand calls leave memory, threads and connections level."""

import asyncio
import gc
from contextlib import nullcontext

import psutil
import pytest
from neo4j import AsyncGraphDatabase

from divgraph import AsyncDivGraph, DivGraph
from tests.faults.support import RING, create_ring
from tests.procedures import refused

pytestmark = pytest.mark.slow

CALLS, WARM_UP = 10_000, 1_000
SLACK = 5_000_000  # 500 bytes a call, which is less than any one result.


def request(number):
    """Mostly reads; every fiftieth a walk, a mistake or Cypher that no call has sent before."""
    return {
        0: {"label": "N", "key": "id", "seeds": [number % 20], "relationship": "R"},
        1: RING | {"score": "vector"},
        2: RING | {"where": f"node.id < {number}"},
        3: {"label": "N", "score": "score", "embedding": "vector"},
        4: RING,
    }.get(number % 50, RING | {"properties": ["id"]})


def expecting(number):
    return refused("finite number") if number % 50 == 1 else nullcontext()


def assert_level(call, processes):
    def usage():
        gc.collect()
        return {each: (each.memory_info().rss, each.num_threads()) for each in processes()}

    for number in range(WARM_UP):
        call(number)
    before = usage()
    for number in range(WARM_UP, WARM_UP + CALLS):
        call(number)
    after = usage()
    assert after.keys() == before.keys() != set()
    for process, (memory, threads) in before.items():
        assert after[process][0] < memory + SLACK
        assert after[process][1] <= threads + 2


def test_the_client_on_both_drivers(server):
    connection = server.status()
    auth = connection.username, connection.password
    with connection.driver() as driver, asyncio.Runner() as loop:
        create_ring(driver, 20)
        dg = DivGraph(driver)
        awaited = AsyncDivGraph(AsyncGraphDatabase.driver(connection.uri, auth=auth))

        def call(number):
            options = request(number) | {"write": "list" if number % 23 == 0 else None}
            with expecting(number):
                assert dg.rank(**options) if number % 3 else loop.run(awaited.rank(**options))

        assert_level(call, lambda: [psutil.Process()])
        loop.run(awaited.driver.close())


def test_the_bridge(server):
    with server.status().driver() as driver, driver.session() as session:
        create_ring(driver, 20)

        def call(number):
            verb = "write('list', $c)" if number % 23 == 0 else "stream($c)"
            with expecting(number):
                assert session.run(f"CALL divgraph.rank.{verb}", c=request(number)).values()

        assert_level(call, server.process().children)
