"""Rankings while other clients write."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event

import pytest

from divgraph import DivGraph
from divgraph.store import rankings
from divgraph.store.bolt import BoltDatabase
from divgraph.store.schema import schema_statements
from tests.faults.support import RING, create_ring, wait_until

WRITERS = 16
EFFORTS = [1, pytest.param(3, marks=[pytest.mark.slow, pytest.mark.alone])]


@contextmanager
def meanwhile(*steps):
    """Repeat each step in a thread of its own until the block ends."""
    done = Event()

    def repeat(step):
        step()
        while not done.is_set():
            step()

    with ThreadPoolExecutor(len(steps)) as pool:
        threads = [pool.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            done.set()
    for thread in threads:
        thread.result()


def test_sixteen_first_writers_find_no_constraint(driver, cypher):
    create_ring(driver, 20)
    cypher("DROP CONSTRAINT divgraph_ranking_name IF EXISTS")
    try:
        with ThreadPoolExecutor(WRITERS) as pool:
            [*pool.map(lambda _: DivGraph(driver).rank(**RING, write="one"), range(WRITERS))]
        assert cypher("MATCH (r:DiverseRanking) RETURN COUNT { (r)-->() } AS picks") == [
            {"picks": 10}
        ]
    finally:
        for statement in schema_statements():
            cypher(statement)


@pytest.mark.parametrize("effort", EFFORTS)
def test_sixteen_writers_of_one_name_and_their_readers(driver, dg, cypher, effort):
    create_ring(driver, 800)
    requests = [
        RING | {"where": "node.id % 16 = $own", "parameters": {"own": own}, "k": 30 + own}
        for own in range(WRITERS)
    ]
    whole = [dg.rank(**request, write="one") for request in requests]

    def write(own):
        for _ in range(3 * effort):
            if own % 4:
                dg.rank(**requests[own], write="one")
            else:
                driver.execute_query("CALL divgraph.rank.write('one', $c)", c=requests[own])

    def read():
        assert dg.rankings.get("one") in whole

    with meanwhile(read, read), ThreadPoolExecutor(WRITERS) as pool:
        [*pool.map(write, range(WRITERS))]
    read()
    assert cypher("MATCH (r:DiverseRanking) RETURN COUNT { (r)-->() } AS picks") == [
        {"picks": len(dg.rankings.get("one"))}
    ]


@pytest.mark.slow
def test_a_read_that_starts_in_the_middle_of_a_commit(driver, dg):
    """Neo4j applies a commit piece by piece, and the ranking's own node changes early."""
    create_ring(driver, 11_000)
    halves = [{"where": "node.id < 5000"}, {"where": "node.id >= 5000"}]
    whole = [dg.rank(label="N", score="score", k=6000, write="one", **half) for half in halves]
    database = BoltDatabase(driver)
    stamp = "MATCH (ranking:DiverseRanking {name: 'one'}) RETURN ranking.createdAt"

    def write(ranking):
        database.write(lambda runner: rankings.write(runner, "one", ranking, None, {"k": 6000}, ()))

    def read_at_the_change(ranking, runner):
        before = runner.run(stamp)
        writer = pool.submit(write, ranking)
        while runner.run(stamp) == before and not writer.done():
            pass
        return rankings.read(runner, "one"), writer.result()

    with ThreadPoolExecutor(1) as pool:
        for ranking in whole * 10:
            found, _ = database.read(partial(read_at_the_change, ranking))
            assert found in whole, f"{len(found)} picks of {found.metrics.candidates} candidates"


@pytest.mark.parametrize("interface", ["python", "cypher"])
def test_a_pick_is_deleted_as_it_is_stored(driver, dg, cypher, interface):
    create_ring(driver, 50)
    write = {
        "python": lambda: dg.rank(**RING, write="list"),
        "cypher": lambda: driver.execute_query("CALL divgraph.rank.write('list', $c)", c=RING),
    }[interface]
    with ThreadPoolExecutor() as pool, driver.session() as session:
        with session.begin_transaction() as deleting:
            deleting.run("MATCH (best:N {id: 49}) DETACH DELETE best").consume()
            writer = pool.submit(write)
            wait_until(lambda: "Blocked" in str(cypher("SHOW TRANSACTIONS YIELD status")))
        writer.result()
    assert dg.rankings.get("list") == dg.rank(**RING)


UNDER_CHURN = {
    "label": RING,
    "pagerank": {"label": "N", "through": "R", "explain": True},
    "query": {"query": "MATCH (node:N) RETURN node, node.score AS score", "relationship": "R"},
    "seeds": {"label": "N", "key": "id", "seeds": [0], "relationship": "R", "weight": "weight"},
    "weights": RING | {"weight": "weight", "where": "node.id >= 0"},
    "embeddings": {"label": "N", "score": "score", "embedding": "vector"},
    "groups": RING | {"group": "id", "max_per_group": 1},
}


@pytest.mark.slow
@pytest.mark.alone
def test_nodes_come_and_go(driver, dg, subtests):
    """The best nodes are the ones deleted, and nodes of another label take over their ids."""
    create_ring(driver, 1600)
    numbers = random.Random(0)

    def churn():
        driver.execute_query(
            """
            CALL () { MATCH (old:N|Other) WHERE old.id > 2000 WITH old LIMIT 30 DETACH DELETE old }
            MATCH (seed:N {id: 0}) UNWIND $scores AS score
            CREATE (:Other {id: 3000}), (seed)-[:R {weight: 9}]->(:N {id: 3000, score: score,
                    vector: [score, 1, 1]})
            """,
            scores=[numbers.uniform(5000, 6000) for _ in range(15)],
        )

    def check(options, picks):
        assert len(picks) <= 10
        for score, node in picks:
            assert "score" in node  # As no Other has.
            assert score == node["score"] or not {"score", "query"} & options.keys()

    def stored():
        return driver.execute_query(
            "MATCH (:DiverseRanking)-[r:RANKED]->(n) WITH r.score AS score, properties(n) AS node "
            "WHERE node <> {} AND score IS NOT NULL RETURN score, node"
        ).records

    with meanwhile(churn):
        for name, options in UNDER_CHURN.items():
            with subtests.test(name):
                for _ in range(3):
                    check(options, [(pick.score, pick.properties) for pick in dg.rank(**options)])
                    dg.rank(**options, write="list")
                    check(options, stored())
                    got = dg.rankings.get("list")
                    check(options, [(pick.score, pick.properties) for pick in got])
                    driver.execute_query("CALL divgraph.rank.write('list', $c)", c=options)
                    check(options, stored())
