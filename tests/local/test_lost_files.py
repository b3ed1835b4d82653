"""The local server after its small files were deleted or damaged."""

import json
import shutil
import stat
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import divgraph
from divgraph import DivGraphError
from divgraph.base.processes import await_end
from divgraph.local.server import LocalServer
from divgraph.store.connection import Connection
from tests.local.support import answer, db

pytestmark = [pytest.mark.slow, pytest.mark.standard_ports]

DAMAGE = [None, b"", b"\xff\xfe\0", bytes(24), b"wrong", b"x" * 100_000]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lost files")
    answer(LocalServer(folder).start(), "CREATE (note:Note {text: 'kept'}) RETURN note")
    yield folder
    LocalServer(folder).stop()


@pytest.fixture
def server(home, monkeypatch):
    """The running server that `divgraph db` manages. Its data must outlast the test."""
    monkeypatch.setenv("DIVGRAPH_HOME", str(home))
    monkeypatch.delenv("NEO4J_URI", raising=False)
    server = LocalServer(home)
    server.start()
    yield server
    assert answer(server.start(), "MATCH (note:Note) RETURN note.text") == "kept"


def damage(file, content):
    file.unlink()
    if content is not None:
        file.write_bytes(content)


def change_password(connection, new):
    with connection.driver() as driver:
        statement = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
        driver.execute_query(statement, old=connection.password, new=new, database_="system")


def test_a_server_is_found_and_stopped_without_its_state(server):
    connection, process, file = server.status(), server.process(), server.home / "state.json"
    state = json.loads(file.read_text())
    wrong = [[], 7, {}, state | {"pid": "x"}, state | {"pid": -1}, state | {"bolt": 1}]
    try:
        for content in [*DAMAGE, *(json.dumps(each).encode() for each in wrong)]:
            damage(file, content)
            assert server.status() == connection
        file.unlink()
        assert db("start").returncode == 0
        assert server.process() == process
        file.unlink()
        assert "Stopped" in db("stop").stderr
        assert await_end(process, every=0.01, timeout=0)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()

    # Both are lost while it is stopped.
    file.write_text("[]")
    (server.home / "password").unlink()
    assert db("start").returncode == 0
    assert server.status().password == connection.password


def test_a_lost_password_file_comes_back_with_no_restart(server):
    connection, process, file = server.status(), server.process(), server.home / "password"
    for content in DAMAGE:
        damage(file, content)
        divgraph.connect().close()
        assert file.read_text() == connection.password
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.unlink()
    said = db("env")
    assert connection.password in said.stdout
    assert "holds the working password again" in said.stderr
    assert server.process() == process


def test_a_password_changed_on_purpose_stays(server):
    process, file = server.process(), server.home / "password"
    change_password(server.status(), "my own pässword")
    for command in ("status", "start"):
        assert f"put the new one in {file}" in db(command).stderr
    file.unlink()
    assert "divgraph db reset-password" in db("start").stderr
    assert server.process() == process

    file.write_text("my own pässword\n", encoding="utf-8")
    assert db("status").returncode == 0
    file.unlink()
    assert server.start().password == "my own pässword"


def test_a_forgotten_password_is_reset_without_opening_a_port(server):
    old = server.status()
    with old.driver() as driver:
        driver.execute_query("CREATE USER guest SET PASSWORD 'be my guest' CHANGE NOT REQUIRED")
    change_password(old, "soon forgotten")
    for file in server.home.rglob("*password"):
        file.unlink()
    assert "divgraph db reset-password" in db("start").stderr

    command = [sys.executable, "-m", "divgraph", "db", "reset-password"]
    reset, watched = psutil.Popen(command, stdout=subprocess.DEVNULL), False
    while reset.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for child in reset.children():
                if "ResetPassword" in child.cmdline():
                    watched = True
                    assert not child.net_connections("inet")
        time.sleep(0.05)
    assert (reset.returncode, watched) == (0, True)

    uri = server.status().uri
    Connection(uri, "guest", "be my guest").driver().close()
    for password in (None, "soon forgotten"):
        with pytest.raises(DivGraphError, match="password"):
            Connection(uri, password=password).driver()


def test_a_deleted_system_database_does_not_bring_back_the_default_password(server):
    server.stop()
    for name in ("databases/system", "transactions/system", "dbms"):
        shutil.rmtree(server.home / "data" / name)
    with pytest.raises(DivGraphError, match="refused the user name or the password"):
        Connection(server.start().uri, password="neo4j").driver()
