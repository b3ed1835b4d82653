"""Whatever befalls a Python process costs at most the call that it was serving."""

import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from neo4j import Query
from neo4j.exceptions import Neo4jError

import divgraph
from divgraph.bridge.processes import await_end
from divgraph.local.server import LocalServer
from tests.bridge.graphs import NETWORK, STREAM, create_papers, ids

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses a shell script and /proc"),
]

WORKERS = 2
REAL_PYTHON = f'exec {shlex.quote(sys.executable)} "$@"'
# Little Cypher, then minutes of Python.
LONG = {"label": "Point", "score": "score", "embedding": "vector", "k": 100_000}


class Bench:
    """A server whose Python is a shell script, and the list that it should give."""

    def __init__(self, server, python, driver):
        self.server, self.python, self.driver = server, python, driver
        self.expected = self.in_python(NETWORK)

    def in_python(self, options):
        return [pick.properties["id"] for pick in divgraph.DivGraph(self.driver).rank(**options)]

    def call(self, config=NETWORK, timeout=60):
        with self.driver.session() as session:
            statement = Query(f"{STREAM} YIELD node RETURN node.id", timeout=timeout)
            return session.run(statement, config=config).value()

    def children(self):
        return self.server.process().children()

    def kill_children(self):
        for child in self.children():
            with suppress(psutil.NoSuchProcess):
                child.kill()
                child.wait(10)

    def only_child(self):
        if len(self.children()) != 1:
            self.kill_children()
        assert self.call() == self.expected
        [child] = self.children()
        return child

    def start_long_call(self, pool, timeout=60):
        """The call, once its child is deep in the work, and that child."""
        child = self.only_child()
        before = child.cpu_times().user
        call = pool.submit(self.call, LONG, timeout)
        while child.cpu_times().user < before + 1 and not call.done():
            time.sleep(0.05)
        return call, child


def write_script(file, body):
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o700)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    home = tmp_path_factory.mktemp("children")
    python = home / "python"
    write_script(python, REAL_PYTHON)
    settings = {"python": python, "workers": WORKERS, "hangSeconds": 2}
    server = LocalServer(home, settings={"db.transaction.monitor.check.interval": "100ms"})
    with pytest.MonkeyPatch.context() as patch:
        flags = (f'"-Ddivgraph.{name}={value}"' for name, value in settings.items())
        patch.setenv("JDK_JAVA_OPTIONS", " ".join(flags))
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        connection = server.start()
    try:
        with connection.driver() as driver:
            create_papers(driver)
            driver.execute_query(
                "UNWIND range(1, 100000) AS i "
                "CREATE (:Point {score: rand(), vector: [j IN range(1, 8) | rand()]})"
            )
            yield Bench(server, python, driver)
    finally:
        server.stop()


@pytest.fixture
def pool():
    with ThreadPoolExecutor(16) as threads:
        yield threads


def assert_only_that_call_fails(bench, call, child, message):
    with pytest.raises(Neo4jError, match=message):
        call.result()
    assert await_end(child, every=0.05, timeout=5)
    assert bench.call() == bench.expected


def test_a_child_killed_at_rest_costs_no_call(bench):
    bench.only_child()
    bench.kill_children()
    assert bench.call() == bench.expected


def test_a_child_killed_at_work(bench, pool):
    call, child = bench.start_long_call(pool)
    child.kill()
    assert_only_that_call_fails(bench, call, child, "ended during the call")


def test_long_work_is_no_hang_but_a_standstill_is(bench, pool):
    call, child = bench.start_long_call(pool)
    time.sleep(4.5)
    assert not call.done()
    child.suspend()
    assert_only_that_call_fails(bench, call, child, "hung")


def test_a_timeout_stops_the_work(bench, pool):
    call, child = bench.start_long_call(pool, timeout=5)
    assert_only_that_call_fails(bench, call, child, "TransactionTimedOut")


def test_terminating_the_transaction_stops_the_work(bench, pool):
    call, child = bench.start_long_call(pool)
    with bench.driver.session() as session:
        session.run(
            """
            SHOW TRANSACTIONS YIELD transactionId AS id, currentQuery AS query
            WHERE NOT query CONTAINS 'SHOW'
            TERMINATE TRANSACTIONS id YIELD message RETURN message
            """
        ).consume()
    assert_only_that_call_fails(bench, call, child, "Transaction.Terminated")


def test_what_a_child_prints_does_no_harm(bench):
    write_script(bench.python, f"printf 'Welcome!\\nA line with no end'; {REAL_PYTHON}")
    bench.kill_children()
    child = bench.only_child()
    for stream in (1, 2):
        Path(f"/proc/{child.pid}/fd/{stream}").write_text("A library's chatter\n")
    assert bench.call() == bench.expected


def test_stray_bytes_in_the_pipe_itself(bench, pool):
    child = bench.only_child()
    for stream in Path(f"/proc/{child.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            if stream.is_fifo() and stream.lstat().st_mode & 0o200:
                stream.write_text("Stray\n")
    assert_only_that_call_fails(bench, pool.submit(bench.call), child, "stray output")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "Cannot run the Python at"),
        (REAL_PYTHON.replace('"$@"', '-S -E "$@"'), "No module named 'divgraph'"),
        ("echo divgraph worker 0.0.1; exec cat", "but its Python has 0.0.1"),
    ],
    ids=["missing", "without divgraph", "another version"],
)
def test_an_unfit_python_names_the_fix(bench, script, cause):
    bench.python.unlink()
    if script:
        write_script(bench.python, script)
    bench.kill_children()
    with pytest.raises(Neo4jError, match=f"{cause}.*divgraph plugin install"):
        bench.call()
    write_script(bench.python, REAL_PYTHON)
    bench.kill_children()
    assert bench.call() == bench.expected


def test_the_holder_of_a_lock_is_served_while_all_children_wait_for_it(bench, pool):
    write = "CALL divgraph.rank.write('contested', $config)"
    with bench.driver.session() as session, session.begin_transaction() as holder:
        holder.run(write, config=NETWORK).consume()
        rivals = [
            pool.submit(bench.driver.execute_query, write, config=NETWORK) for _ in range(WORKERS)
        ]
        blocked = "SHOW TRANSACTIONS WHERE status STARTS WITH 'Blocked'"
        while len(bench.driver.execute_query(blocked).records) < WORKERS:
            assert not any(rival.done() for rival in rivals)
            time.sleep(0.1)
        assert pool.submit(ids, holder, NETWORK).result(timeout=30) == bench.expected
    assert [rival.result().records[0]["picks"] for rival in rivals] == [10] * WORKERS


def test_sixteen_clients_for_a_minute_each_get_their_own_answers(bench, pool):
    configs = [NETWORK | {"k": 3 + client, "diversity": client / 15} for client in range(16)]
    expected = [bench.in_python(config) for config in configs]
    end = time.monotonic() + 60

    def client(config):
        answers = set()
        while time.monotonic() < end:
            answers.add(tuple(bench.call(config)))
        return answers

    assert list(pool.map(client, configs)) == [{tuple(each)} for each in expected]
    assert len(bench.children()) <= WORKERS


def test_no_child_outlives_a_killed_server(bench, pool):
    """The last test of this file, as it leaves no server."""
    bench.start_long_call(pool)
    assert bench.call() == bench.expected
    children = bench.children()
    assert len(children) == 2  # One at work, and one at rest.
    bench.server.process().kill()
    assert all(await_end(child, every=0.05, timeout=10) for child in children)
