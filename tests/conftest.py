"""Fixtures that all tests share. These variables choose the server:

DIVGRAPH_TEST_RELEASE  2026.08.1 (the default) or 5.26.30
DIVGRAPH_TEST_CYPHER   the default language of a 2026 server: 5 (the default) or 25
DIVGRAPH_TEST_HOME     a folder whose local server stays up between runs; tests erase its data
DIVGRAPH_TEST_DOCKER   0 for the local server even where Docker runs
"""

import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import divgraph
from divgraph.local.releases import LATEST
from divgraph.local.server import LocalServer
from tests.containers import container, docker_answers

CYPHER = os.environ.get("DIVGRAPH_TEST_CYPHER")
SERVER = {
    "release": os.environ.get("DIVGRAPH_TEST_RELEASE") or LATEST,
    "settings": {"db.query.default_language": f"CYPHER_{CYPHER}"} if CYPHER else {},
}
SERVER_FIXTURES = {"connection", "own_server", "private_server"}

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

# Neo4j spends a core on Java's optimising compiler, which few tests run long enough to repay.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
WORKER = os.environ.get("PYTEST_XDIST_WORKER")  # gw0, gw1, … under `pytest -n`.


def pytest_configure(config):
    os.environ.setdefault("JAVA_TOOL_OPTIONS", QUICK_JAVA)
    # Numba does not lock its cache, so two processes could give two functions one file.
    if WORKER not in (None, "gw0"):
        os.environ["NUMBA_CACHE_DIR"] = str(config.rootpath / ".numba_cache" / WORKER)


@pytest.hookimpl(tryfirst=True)  # Ahead of the selection by -m, and of xdist's grouping.
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVER_FIXTURES.intersection(item.fixturenames):  # Also through other fixtures.
            item.add_marker(pytest.mark.database)
        if WORKER:  # A group runs in order on one worker. A file's tests may share a server.
            ports = item.get_closest_marker("standard_ports")
            group = "standard_ports" if ports else f"{item.path.parent.name}.{item.path.stem}"
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """One file's unclosed sockets must not fail the next, if that turns warnings into errors."""
    if nextitem and nextitem.path != item.path and nextitem.get_closest_marker("filterwarnings"):
        gc.collect()


@pytest.fixture(scope="module")
def optimised_java():
    """This file's own servers run as a user's does: for millions of rows, or to bring out races."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", os.environ["JAVA_TOOL_OPTIONS"].replace(QUICK_JAVA, ""))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which is not part of the repository."""
    folder = Path(os.environ.get("DIVGRAPH_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data sets are absent; DIVGRAPH_DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def embedding_model():
    """The default model of `embed`, where it can be had."""
    from divgraph.embed.model import load
    from divgraph.embed.options import DEFAULT_MODEL

    pytest.importorskip("onnxruntime")  # The newest Python may lack a wheel.
    try:
        return load(DEFAULT_MODEL)
    except divgraph.InputError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the embedding model is not cached, and Hugging Face is out of reach")


@pytest.fixture(scope="session")
def connection(tmp_path_factory):
    """A real Neo4j with the plugin in it: in Docker where an engine answers, else a local one."""
    kept = os.environ.get("DIVGRAPH_TEST_HOME")
    if not kept and docker_answers():
        with container(**SERVER) as connection:
            yield connection
        return
    home = Path(kept, WORKER or "") if kept else tmp_path_factory.mktemp("neo4j")
    server = LocalServer(home, **SERVER)
    yield server.start()
    if not kept:
        server.stop()


@pytest.fixture
def private_server(tmp_path):
    """A local server, not yet started, that the test may stop or kill."""
    server = LocalServer(tmp_path / "private home", **SERVER)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def session_driver(connection):
    with connection.driver() as driver:
        yield driver


@pytest.fixture
def driver(session_driver):
    """A driver on an empty database."""
    with session_driver.session() as session:
        for kind, names in (
            ("CONSTRAINT", "SHOW CONSTRAINTS YIELD name"),
            ("INDEX", "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"),
        ):
            for name in session.run(names).value():
                if not name.startswith("divgraph_"):
                    session.run(f"DROP {kind} $name", name=name).consume()
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    return session_driver


@pytest.fixture
def cypher(driver):
    """Run a statement and return its rows as dicts, with nodes left as nodes."""

    def run(statement, **parameters):
        with driver.session(notifications_min_severity="OFF") as session:
            return [dict(record) for record in session.run(statement, parameters)]

    return run


@pytest.fixture
def dg(driver):
    return divgraph.DivGraph(driver)


@pytest.fixture
def cli(connection):
    """Run the `divgraph` command against the test server."""

    def run(*arguments, check=True):
        done = subprocess.run(
            [sys.executable, "-m", "divgraph", *map(str, arguments)],
            env=os.environ | connection.environment() | {"COLUMNS": "160", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == 0 or not check, done.stderr
        return done

    return run
