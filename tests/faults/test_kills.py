"""After a kill in the middle of a write, a ranking is the old one or the new one, whole."""

from contextlib import contextmanager, suppress
from threading import Thread

import pytest
from neo4j.exceptions import DriverError

from divgraph import DivGraph
from tests.faults.support import RING, RING_FLAGS, command, create_ring, python, wait_until

pytestmark = pytest.mark.slow

OLD = RING | {"k": 300, "where": "node.id < 1000"}
NEW = RING | {"k": 500}
WRITE = f"""
import divgraph
with divgraph.connect() as dg, dg.driver.session() as session:
    session.run("CALL divgraph.rank.write('list', $config)", config={NEW}).consume()
"""
CLIENTS = {
    "command": lambda variables: command(variables, "rank", *RING_FLAGS, "--k=500", "--write=list"),
    "procedure": lambda variables: python(variables, "-c", WRITE),
}


@contextmanager
def held_up(driver, pick):
    """Until the block ends, a write stops when it comes to this pick, with most of it done."""
    with driver.session() as session, suppress(DriverError):
        transaction = session.begin_transaction()
        transaction.run("MATCH (n:N {id: $id}) DETACH DELETE n", id=pick.properties["id"]).consume()
        yield lambda: wait_until(lambda: "Blocked" in statuses(driver))
        transaction.rollback()


def statuses(driver):
    records = driver.execute_query("SHOW TRANSACTIONS YIELD status").records
    return " ".join(record["status"] for record in records)


def assert_no_strays(dg):
    [[stored]] = dg.driver.execute_query("MATCH ()-[r:RANKED]->() RETURN count(r)").records
    assert stored == sum(len(dg.rankings.get(name)) for name in dg.rankings.list())


@pytest.mark.parametrize("client", CLIENTS)
def test_a_killed_client(server, client):
    connection = server.status()
    with connection.driver() as driver:
        create_ring(driver, 2000)
        dg = DivGraph(driver)
        old, new = dg.rank(**OLD, write="list"), dg.rank(**NEW)
        with held_up(driver, new[-1]) as await_writer:
            process = CLIENTS[client](connection.environment())
            await_writer()
            process.kill()
            process.communicate()
            wait_until(lambda: "Blocked" not in statuses(driver))
        assert dg.rankings.get("list") == old

        rerun = CLIENTS[client](connection.environment())
        _, errors = rerun.communicate()
        assert rerun.returncode == 0, errors
        assert dg.rankings.get("list") == new
        assert_no_strays(dg)


def test_a_killed_server(server):
    """One writer is held in mid-write, and another is rewriting its list as fast as it can."""
    connection = server.status()
    with connection.driver() as driver:
        create_ring(driver, 2000)
        dg = DivGraph(driver)
        old, new = dg.rank(**OLD, write="list"), dg.rank(**NEW)
        turns = [RING | {"k": k, "where": "1000 <= node.id < 1400"} for k in (200, 400)]
        written = []

        def rewrite():
            with suppress(Exception):
                while True:
                    written.append(dg.rank(**turns[len(written) % 2], write="busy"))

        with held_up(driver, new[0]) as await_writer:
            process = CLIENTS["command"](connection.environment())
            await_writer()
            Thread(target=rewrite, daemon=True).start()
            wait_until(lambda: len(written) > 5)
            server.process().kill()
    output, errors = process.communicate()
    assert (process.returncode, output) == (1, "")
    [message] = errors.splitlines()
    assert message.startswith("Error: Cannot reach Neo4j")
    assert connection.uri.removeprefix("bolt://") in message

    with server.start().driver() as driver:
        dg = DivGraph(driver)
        assert dg.rankings.get("list") == old
        assert dg.rankings.get("busy") in written[:2]
        assert dg.rank(**NEW, write="list") == dg.rankings.get("list") == new
        assert_no_strays(dg)
