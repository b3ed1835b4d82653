import os
import subprocess
import sys

import pytest

from divgraph import DivGraphError
from divgraph.base.processes import await_end
from divgraph.jar.install import install
from divgraph.local.server import LocalServer
from tests.bridge.graphs import NETWORK, create_papers, ids


def plugin(*arguments):
    command = [sys.executable, "-m", "divgraph", "plugin", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def home(tmp_path):
    for name in ("conf", "data", "lib", "plugins"):
        (tmp_path / "my neo4j" / name).mkdir(parents=True)
    return tmp_path / "my neo4j"


def refusal(home, *arguments):
    before = set(home.rglob("*"))
    done = plugin("install", "--neo4j-home", home, *arguments)
    assert done.returncode == 1
    assert set(home.rglob("*")) == before
    return done.stderr


def test_another_folder_is_refused(tmp_path):
    assert "not the home of a Neo4j server" in refusal(tmp_path)


def test_an_old_release_is_refused(home):
    (home / "lib" / "neo4j-kernel-5.9.0.jar").touch()
    assert "5.26 or later, not 5.9" in refusal(home)


@pytest.mark.skipif(os.name != "posix", reason="needs user accounts")
def test_an_unknown_user_is_refused(home):
    assert "no user 'no-such-user'" in refusal(home, "--user", "no-such-user")


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
def test_a_python_that_the_servers_user_cannot_reach_is_refused(home, tmp_path, monkeypatch):
    private = tmp_path / "private"
    private.mkdir(mode=0o700)
    (private / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(private / "python"))
    with pytest.raises(DivGraphError, match=r"cannot run divgraph.*Permission denied"):
        install(home, "nobody")
    assert not list(home.rglob("divgraph*"))


@pytest.mark.slow
def test_an_installed_plugin_works_and_can_be_removed(home, tmp_path):
    plugins = home / "more plugins"
    plugins.mkdir()
    (home / "lib" / "neo4j-kernel-2025.01.0.jar").touch()
    (home / "conf" / "neo4j.conf").write_text(
        "#server.directories.plugins=plugins\nserver.directories.plugins=more plugins\n"
    )
    before = set(home.rglob("*"))
    said = plugin("install", "--neo4j-home", home).stdout
    assert f"Wrote {plugins / 'divgraph.jar'}" in said
    assert "Restart Neo4j" in said

    server = LocalServer(tmp_path, release="5.26.30", plugins=[plugins])
    try:
        with server.start().driver() as driver, driver.session() as session:
            create_papers(driver)
            assert len(ids(session, NETWORK)) == 10
        [child] = server.process().children()
        assert child.environ()["NUMBA_CACHE_DIR"] == str(home / "divgraph-cache")
    finally:
        server.stop()
    assert await_end(child, every=0.05, timeout=10)

    assert "Removed" in plugin("uninstall", "--neo4j-home", home).stdout
    assert set(home.rglob("*")) == before
    assert "not installed" in plugin("uninstall", "--neo4j-home", home).stdout
