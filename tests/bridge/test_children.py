"""Whatever befalls a Python process costs at most the call that it was serving."""

import shlex
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import psutil
import pytest
from neo4j import Query
from neo4j.exceptions import Neo4jError, TransientError

import divgraph
from divgraph.base.processes import await_end
from divgraph.local.server import LocalServer
from tests.bridge.graphs import NETWORK, STREAM, create_papers, ids
from tests.conftest import SERVER
from tests.procedures import refusals_as_input_errors, refused

pytestmark = [
    pytest.mark.slow,
    pytest.mark.alone,
    pytest.mark.skipif(sys.platform != "linux", reason="uses a shell script and /proc"),
]

WORKERS = 2
CEILING = WORKERS + 2
REAL_PYTHON = f'exec {shlex.quote(sys.executable)} "$@"'
# Little Cypher, then minutes of Python.
LONG = {"label": "Point", "score": "score", "embedding": "vector", "k": 100_000}
WRITE = "CALL divgraph.rank.write($name, $config) YIELD picks RETURN picks"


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

    def write(self, name, config=NETWORK):
        """Store a ranking, with no second try."""
        with self.driver.session() as session:
            return session.run(Query(WRITE, timeout=90), name=name, config=config).value()

    def await_calls(self, count, status=""):
        calls = """
            SHOW TRANSACTIONS
            WHERE NOT currentQuery CONTAINS 'SHOW' AND status STARTS WITH $status"""
        deadline = time.monotonic() + 60
        while len(self.driver.execute_query(calls, status=status).records) < count:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def terminate_all(self):
        with self.driver.session() as session:
            session.run(
                """
                SHOW TRANSACTIONS YIELD transactionId AS id, currentQuery AS query
                WHERE NOT query CONTAINS 'SHOW'
                TERMINATE TRANSACTIONS id YIELD message RETURN message
                """
            ).consume()

    @contextmanager
    def keeping_to_the_ceiling(self):
        done = Event()

        def most_children():
            most = 0
            while not done.wait(0.1):
                most = max(most, len(self.children()))
            return most

        with ThreadPoolExecutor(1) as thread:
            most = thread.submit(most_children)
            try:
                yield
            finally:
                done.set()
        assert most.result() <= CEILING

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
        return self.start_work(pool, child, timeout), child

    def start_work(self, pool, child, timeout=60):
        before = child.cpu_times().user
        call = pool.submit(self.call, LONG, timeout)
        while child.cpu_times().user < before + 1 and not call.done():
            time.sleep(0.05)
        return call


def write_script(file, body):
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o700)


@pytest.fixture(scope="module")
def bench(tmp_path_factory, optimised_java):
    home = tmp_path_factory.mktemp("children")
    python = home / "python"
    write_script(python, REAL_PYTHON)
    settings = {"python": python, "workers": WORKERS, "hangSeconds": 2}
    monitor = {"db.transaction.monitor.check.interval": "100ms"}
    server = LocalServer(home, release=SERVER["release"], settings=monitor)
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
    with ThreadPoolExecutor(40) as threads:
        yield threads


def assert_only_that_call_fails(bench, call, child, message):
    with pytest.raises(Neo4jError, match=message), refusals_as_input_errors():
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


def test_a_crash_is_logged_and_is_not_taken_for_bad_input(bench, tmp_path):
    fault = "import divgraph.rank.procedures as them; them.stats = lambda *_: int('a bug')"
    (tmp_path / "sitecustomize.py").write_text(fault)
    write_script(bench.python, f"export PYTHONPATH={shlex.quote(str(tmp_path))}; {REAL_PYTHON}")
    bench.kill_children()
    try:
        with pytest.raises(Neo4jError, match=r"ValueError.*a bug"), refusals_as_input_errors():
            bench.driver.execute_query("CALL divgraph.rank.stats($config)", config=NETWORK)
        with refused("^k must be"):
            bench.call(NETWORK | {"k": -1})
    finally:
        write_script(bench.python, REAL_PYTHON)
        bench.kill_children()
    assert "sitecustomize.py" in (bench.server.home / "logs" / "neo4j.log").read_text("utf-8")


def test_long_work_is_no_hang_but_a_standstill_is(bench, pool):
    call, child = bench.start_long_call(pool)
    time.sleep(4.5)
    assert not call.done()
    child.suspend()
    assert_only_that_call_fails(bench, call, child, "hung")


def test_long_work_is_no_hang_where_java_sees_no_processor_time(bench, pool, tmp_path):
    """As on macOS. Here the cause is a Python that is no descendant of the server."""
    detached, pids = tmp_path / "python", tmp_path / "pids"
    write_script(detached, f"echo $$ >> {shlex.quote(str(pids))}; {REAL_PYTHON}")
    launch = f'setsid --fork {shlex.quote(str(detached))} "$@"'
    write_script(bench.python, f"{launch}; exec sleep 600 <&- >&- 2>&-")
    bench.kill_children()
    try:
        child = bench.only_child()
        worker = psutil.Process(int(pids.read_text().split()[-1]))
        call = bench.start_work(pool, worker)
        assert not await_end(child, every=0.1, timeout=6)
        assert not call.done()
    finally:
        write_script(bench.python, REAL_PYTHON)
        for pid in pids.read_text().split():
            with suppress(psutil.NoSuchProcess):
                psutil.Process(int(pid)).kill()
        bench.kill_children()


def test_a_timeout_stops_the_work(bench, pool):
    call, child = bench.start_long_call(pool, timeout=5)
    assert_only_that_call_fails(bench, call, child, "TransactionTimedOut")


def test_terminating_the_transaction_stops_the_work(bench, pool):
    call, child = bench.start_long_call(pool)
    bench.terminate_all()
    assert_only_that_call_fails(bench, call, child, "Transaction.Terminated")


def test_what_a_child_prints_does_no_harm(bench):
    write_script(bench.python, f"printf 'Welcome!\\nA line with no end'; {REAL_PYTHON}")
    bench.kill_children()
    child = bench.only_child()
    for stream in (1, 2):
        Path(f"/proc/{child.pid}/fd/{stream}").write_text("A library's chatter\n")
    assert bench.call() == bench.expected


def test_a_child_that_can_write_none_of_numbas_folders(bench, tmp_path):
    # Not even root can make a folder where there is a file.
    package = tmp_path / "divgraph"
    shutil.copytree(Path(divgraph.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    folders = "NUMBA_CACHE_DIR=/dev/null/numba XDG_CACHE_HOME=/dev/null/cache"
    here = shlex.quote(str(tmp_path))
    write_script(bench.python, f"export {folders} PYTHONPATH={here} TMPDIR={here}; {REAL_PYTHON}")
    bench.kill_children()
    try:
        assert bench.call(timeout=120) == bench.expected
    finally:
        write_script(bench.python, REAL_PYTHON)
        bench.kill_children()
    assert any(tmp_path.glob("divgraph-cache-*/*/*.nbi"))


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


def test_slow_queries_all_succeed_on_a_bounded_number_of_children(bench, pool):
    slow = """
        CALL () {
            UNWIND range(1, 2000000000) AS step
            WITH step WHERE step % 1000 = 0
            WITH datetime.realtime().epochMillis AS now WHERE now > $until
            RETURN now LIMIT 1
        }
        MATCH (node:Paper) RETURN node, node.stars AS score"""
    until = round(1000 * (time.time() + 18))
    config = {"query": slow, "parameters": {"until": until}, "relationship": "CITES"}
    with bench.keeping_to_the_ceiling():
        assert list(pool.map(bench.call, [config] * 10)) == [bench.expected] * 10


def test_small_calls_go_on_among_more_large_ones_than_there_are_children(bench, pool):
    with bench.keeping_to_the_ceiling():
        large = [pool.submit(bench.call, LONG | {"k": k}, 90) for k in range(99_997, 100_000)]
        large += [pool.submit(bench.write, "large", LONG) for _ in range(3)]
        try:
            bench.await_calls(len(large))
            assert list(pool.map(bench.call, [NETWORK] * 28)) == [bench.expected] * 28
            assert bench.write("small") == [10]
            assert not any(call.done() for call in large)
        finally:
            bench.terminate_all()


@contextmanager
def holding_a_lock(bench, name, config=NETWORK):
    with bench.driver.session() as session, session.begin_transaction() as holder:
        holder.run(WRITE, name=name, config=config).consume()
        yield holder


def test_the_holder_of_a_lock_is_served_while_all_workers_wait_for_it(bench, pool):
    with holding_a_lock(bench, "contested") as holder:
        rivals = [pool.submit(bench.write, "contested") for _ in range(WORKERS)]
        bench.await_calls(WORKERS, "Blocked")
        assert pool.submit(ids, holder, NETWORK).result(timeout=30) == bench.expected
        assert holder.run(WRITE, name="contested", config=NETWORK).value() == [10]
    assert [rival.result() for rival in rivals] == [[10]] * WORKERS


def test_a_chain_of_holders_is_served_among_more_rivals_than_there_are_children(bench, pool):
    def second_holder(holds):
        # With no picks, it shares no lock with the first.
        with holding_a_lock(bench, "second", NETWORK | {"k": 0}) as holder:
            holds.set()
            for name in ("first", "second"):
                holder.run(WRITE, name=name, config=NETWORK).consume()

    with bench.keeping_to_the_ceiling():
        with holding_a_lock(bench, "first") as holder:
            calls = [pool.submit(second_holder, holds := Event())]
            assert holds.wait(30)
            calls += [pool.submit(bench.write, name) for name in ["first", "second"] * 3]
            bench.await_calls(len(calls))
            bench.await_calls(WORKERS + 1, "Blocked")
            assert ids(holder, NETWORK) == bench.expected
            assert holder.run(WRITE, name="first", config=NETWORK).value() == [10]
        errors = [call.exception() for call in calls if call.exception()]
    assert len(errors) < len(calls)
    assert all(isinstance(error, TransientError) for error in errors)
    assert any("divgraph.workers" in error.message for error in errors)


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
