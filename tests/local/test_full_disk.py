"""The local server on a disk that fills up."""

import os
import subprocess
from contextlib import suppress

import pytest

from divgraph import DivGraph, DivGraphError
from divgraph.local.server import LocalServer
from tests.conftest import SERVER
from tests.faults.support import RING, create_ring
from tests.local.support import answer, db


class Disk:
    def __init__(self, folder):
        self.folder = folder
        self._filler = folder / "filler"

    def fill(self):
        with suppress(OSError), self._filler.open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))

    def free(self):
        self._filler.unlink()


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """A small disk, which is the home of the server that `divgraph db` manages."""
    try:
        mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path]
        subprocess.run(mount, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("mounting a small tmpfs needs Linux and the right to mount")
    monkeypatch.setenv("DIVGRAPH_HOME", str(tmp_path))
    yield Disk(tmp_path)
    LocalServer().stop()
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_start_on_a_full_disk_names_the_disk(disk):
    disk.fill()
    done = db("start")
    assert done.returncode == 1
    assert f"The disk that holds {disk.folder / 'neo4j'} is full" in done.stderr


@pytest.mark.slow
def test_every_commit_survives_a_full_disk(disk):
    server = LocalServer(disk.folder, **SERVER)
    committed = {}

    def rank_until_it_fails():
        with server.start().driver() as driver:
            dg = DivGraph(driver)
            assert {name: dg.rankings.get(name) for name in committed} == committed
            assert len(dg.rankings.list()) == len(committed)
            committed[f"before {len(committed)}"] = dg.rank(
                **RING, write=f"before {len(committed)}"
            )
            disk.fill()
            with pytest.raises(DivGraphError) as failure:
                dg.rank(**RING, k=500, write="too much")
            with pytest.raises(DivGraphError) as next_failure:
                dg.rank(**RING)
        return f"{failure.value}\n{next_failure.value}"

    with server.start().driver() as driver:
        create_ring(driver, 2000)
    errors = rank_until_it_fails()
    status = db("status")
    # With space again, a stop makes Neo4j write the end of its log twice.
    disk.free()
    assert "Stopped" in db("stop").stderr

    rank_until_it_fails()
    assert errors.count("disk is full") == 2
    assert (status.returncode, status.stdout) == (1, "")
    assert "has failed: No space left on device" in status.stderr
    assert "is full" in db("start").stderr
    assert "Stopped" in db("stop").stderr
    assert "is full" in db("start").stderr
    disk.free()

    rank_until_it_fails()
    disk.free()
    # No stop is needed. But a stop on a full disk loses nothing either.
    answer(server.start(), "CREATE (note:Note {text: 'kept'}) RETURN note")
    disk.fill()
    assert "Its disk is full" in db("status").stderr
    assert "Stopped" in db("stop").stderr
    disk.free()

    with server.start().driver() as driver:
        assert {name: DivGraph(driver).rankings.get(name) for name in committed} == committed
    assert answer(server.status(), "MATCH (note:Note) RETURN note.text") == "kept"
    assert answer(server.status(), "MATCH (:N)-[r:R]->(:N) RETURN count(r)") == 2000
    assert db("status").returncode == 0


@pytest.mark.parametrize(
    ("written", "repeated"),
    [(4096, 0), (4096, 374), (4096, 512), (5000, 0), (2**23, 2**22), (0, 0)],
)
def test_only_a_repeated_end_is_cut_from_a_log(tmp_path, written, repeated):
    from divgraph.local.disk import repair_logs

    log = tmp_path / "data" / "transactions" / "neo4j" / "neostore.transaction.db.0"
    log.parent.mkdir(parents=True)
    content = os.urandom(written)
    log.write_bytes(content + content[written - repeated :])
    repair_logs(tmp_path)
    assert log.read_bytes() == content
