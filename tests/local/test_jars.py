import hashlib
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from divgraph import DivGraphError
from divgraph.jar.maven import PINS, fetch

JARS = {"org/a/1/a-1.jar": b"first", "org/b/2/b-2.jar": b"second" * 1000}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven repository on this machine, with its folder, its pins and the paths asked of it."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *status):
            server.asked.append(self.path)

    folder = tmp_path / "repository"
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    server.folder, server.pins, server.asked = folder, tmp_path / "jars.sha256", []
    for path, content in JARS.items():
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_bytes(content)
    server.pins.write_text(
        "".join(f"{hashlib.sha256(jar).hexdigest()}  {path}\n" for path, jar in JARS.items())
    )
    monkeypatch.setenv("DIVGRAPH_MAVEN_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("DIVGRAPH_CACHE", str(tmp_path / "a cache"))
    Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()
    server.server_close()


def contents(folder):
    return [jar.read_bytes() for jar in sorted(folder.glob("*.jar"))]


def test_each_jar_is_downloaded_once(mirror):
    steps = []
    folder = fetch(mirror.pins, lambda step, done, total: steps.append((done, total)))
    assert fetch(mirror.pins) == folder
    assert contents(folder) == list(JARS.values())
    assert len(mirror.asked) == 2
    assert steps == [(0, 2), (1, 2), (2, 2)]


def test_a_jar_that_was_cut_short_is_downloaded_again(mirror):
    folder = fetch(mirror.pins)
    (folder / "b-2.jar").write_bytes(b"sec")
    assert contents(fetch(mirror.pins)) == list(JARS.values())
    assert mirror.asked[2:] == ["/org/b/2/b-2.jar"]


def test_a_jar_with_other_bytes_is_refused_and_not_kept(mirror, tmp_path):
    (mirror.folder / "org/b/2/b-2.jar").write_bytes(b"another")
    with pytest.raises(DivGraphError, match=r"b-2\.jar does not have its pinned SHA-256"):
        fetch(mirror.pins)
    assert not list((tmp_path / "a cache").rglob("b-2.jar"))


def test_a_failed_download_names_the_jar_and_can_be_repeated(mirror):
    jar = mirror.folder / "org/b/2/b-2.jar"
    hidden = jar.rename(jar.with_suffix(".gone"))
    with pytest.raises(DivGraphError, match=r"Cannot download b-2\.jar.*DIVGRAPH_MAVEN_URL"):
        fetch(mirror.pins)
    hidden.rename(jar)
    assert contents(fetch(mirror.pins)) == list(JARS.values())


@pytest.mark.parametrize("pins", sorted(PINS.iterdir()), ids=lambda pins: pins.stem)
def test_pins_have_a_digest_and_a_file_name_of_their_own(pins):
    lines = pins.read_text().splitlines()
    assert all(re.fullmatch(r"[0-9a-f]{64}  [\w./+-]+\.jar", line) for line in lines)
    assert len({line.rpartition("/")[2] for line in lines}) == len(lines)
