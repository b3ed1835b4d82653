"""AsyncDivGraph gives what DivGraph gives, and is a good citizen of the event loop."""

import asyncio
import inspect
import threading

import pytest

from divgraph import AsyncDivGraph, DivGraph, DivGraphError, InputError, aio
from divgraph.client import Operations, Rankings
from divgraph.rank.snapshot import Snapshot
from divgraph.topics.client import Topics

RING = {"label": "N", "relationship": "R", "score": "score"}
ENDLESS = "UNWIND range(1, 10000000000) AS i WITH sum(i % 7) AS total MATCH (node:N) RETURN node"


@pytest.fixture
def ring(cypher):
    """Enough nodes for several fetches, and for reading side by side."""
    cypher(
        """
        UNWIND range(0, 1999) AS i
        CREATE (n:N {id: i, score: 1.0 + i, vector: [1.0, i % 7, i % 11]})
        WITH collect(n) AS nodes UNWIND range(0, 1999) AS i
        WITH nodes[i] AS a, nodes[i - 1] AS b CREATE (a)-[:R]->(b)
        """
    )


async def until(condition):
    while not await asyncio.to_thread(condition):
        await asyncio.sleep(0.02)


def running(cypher, words):
    rows = cypher("SHOW TRANSACTIONS YIELD currentQuery")
    return any(words in row["currentQuery"] for row in rows)


@pytest.mark.parametrize(
    ("blocking", "awaited"),
    [
        (Operations, AsyncDivGraph),
        (Rankings, aio.AsyncRankings),
        (Snapshot, aio.AsyncSnapshot),
        (Topics, aio.AsyncTopics),
    ],
)
def test_every_method_has_its_coroutine(blocking, awaited):
    for name, method in inspect.getmembers(blocking, inspect.isfunction):
        if not name.startswith("_"):
            twin = getattr(awaited, name)
            assert inspect.iscoroutinefunction(twin)
            assert inspect.signature(twin).parameters == inspect.signature(method).parameters


def test_rankings_are_those_of_the_blocking_driver(ring, dg, with_async):
    requests = [
        RING | {"k": 1200},
        {"label": "N", "embedding": "vector", "score": "score"},
        {"label": "N", "key": "id", "seeds": [7], "relationship": "R", "where": "node.id > 3"},
    ]
    expected = [dg.rank(**request) for request in requests]

    async def test(graph):
        assert [await graph.rank(**request) for request in requests] == expected
        assert await graph.rank_many(requests) == expected
        await graph.rank(**requests[0], write="long")
        assert await graph.rankings.get("long") == expected[0]
        snapshot = await graph.snapshot(**RING, key="id")
        assert len(snapshot) == 2000
        picks = await snapshot.rank(write="short")
        assert [pick.element_id for pick in picks] == [each.element_id for each in expected[0][:10]]
        assert await graph.rankings.drop("long")
        assert await graph.rankings.list() == ["short"]

    with_async(test)


def test_topics_are_those_of_the_blocking_driver(chunks, cypher, dg, with_async):
    cypher("CREATE (:Chunk {text: 'Wind turbines make power.'})")

    async def test(graph):
        await graph.topics.fit("subjects", label="Chunk")
        assert (await graph.topics.write("subjects")).labelled == 1
        return await graph.topics.predict("subjects", texts=["solar panels"])

    assert with_async(test) == dg.topics.predict("subjects", texts=["solar panels"])


def test_errors_are_divgraph_s(ring, driver, with_async):
    async def test(graph):
        with pytest.raises(InputError, match="no label 'M'"):
            await graph.rank(**RING | {"label": "M"})
        with pytest.raises(InputError, match="Neo4j refused the query"):
            await graph.rank(**RING, where="1 / (node.id - 5) > 0", write="never")
        with pytest.raises(DivGraphError, match="absent"):
            await AsyncDivGraph(graph.driver, "absent").rankings.list()
        with pytest.raises(InputError, match="AsyncDivGraph"):
            DivGraph(graph.driver)
        assert await graph.rankings.list() == []

    with_async(test, max_connection_pool_size=1)
    with pytest.raises(InputError, match="AsyncDriver"):
        AsyncDivGraph(driver)


def test_hundreds_of_calls_share_two_connections(ring, dg, with_async):
    small = RING | {"where": "node.id < 20"}
    requests = [RING if i % 50 == 0 else small | {"write": f"list {i % 30}"} for i in range(300)]

    async def test(graph):
        return await asyncio.gather(*(graph.rank(**request) for request in requests))

    results = with_async(test, max_connection_pool_size=2)
    assert results[::50] == [dg.rank(**RING)] * 6
    assert results[1:50] == [dg.rank(**small)] * 49
    assert len(dg.rankings.list()) == 30


def test_cancelling_stops_the_query_and_frees_the_connection(ring, cypher, with_async):
    async def test(graph):
        call = asyncio.create_task(graph.rank(query=ENDLESS, relationship="R"))
        await until(lambda: running(cypher, "10000000000"))
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call
        await until(lambda: not running(cypher, "10000000000"))
        assert len(await graph.rank(**RING)) == 10

    with_async(test, max_connection_pool_size=1)


@pytest.mark.parametrize("many", [False, True])
def test_cancelling_while_python_works_rolls_back(ring, dg, with_async, monkeypatch, many):
    """The worker is held between its write and the commit, and the loop runs on meanwhile."""
    from divgraph.store import rankings

    old = dg.rank(**RING, k=2, write="kept")
    written, cancelled, write = threading.Event(), threading.Event(), rankings.write

    def write_and_wait(*arguments):
        write(*arguments)
        written.set()
        assert cancelled.wait(60)

    monkeypatch.setattr(rankings, "write", write_and_wait)

    async def test(graph):
        request = RING | {"write": "kept"}
        call = asyncio.create_task(graph.rank_many([request]) if many else graph.rank(**request))
        await until(written.is_set)
        call.cancel()
        await asyncio.wait([call])
        cancelled.set()
        # This waits for the lock that the cancelled write held.
        await graph.driver.execute_query("MATCH (r:DiverseRanking) SET r.probe = 1")
        assert await graph.rankings.get("kept") == old

    with_async(test)
