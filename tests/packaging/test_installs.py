"""Each way to install divgraph works outside the checkout, under a path with spaces."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from divgraph import DivGraph
from divgraph.local.server import LocalServer
from tests.faults.support import RING, RING_FLAGS, create_ring

pytestmark = [pytest.mark.slow, pytest.mark.standard_ports]

CHECKOUT = Path(__file__).parents[2]
OURS = ("NEO4J_", "PYTHONPATH", "DIVGRAPH_HOME")
NOT_PYTHON = (
    "/LICENSE",
    "divgraph/py.typed",
    "/schema.cypher",
    ".java",
    ".sha256",
    "/report.html",
    "/report.css",
)


class Environment:
    """A virtual environment in a folder, which is also the home of its local server."""

    def __init__(self, folder):
        self.folder = folder
        self.programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.uv("venv", "--no-project", "--python", sys.executable, "venv")

    def uv(self, *arguments):
        self.run(find_uv_bin(), *arguments)

    def install(self, requirement):
        self.uv("pip", "install", "--python=venv", "--reinstall-package=divgraph", requirement)

    def run(self, program, *arguments, status=0, **variables):
        inherited = {name: each for name, each in os.environ.items() if not name.startswith(OURS)}
        done = subprocess.run(
            [self.programs / program, *arguments],
            cwd=self.folder,
            env=inherited | {"DIVGRAPH_HOME": str(self.folder), "PYTHONUTF8": "1"} | variables,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """The installs take turns in this one, so that only the first loads the films."""
    return Environment(tmp_path_factory.mktemp("with the demo"))


@pytest.fixture(scope="module")
def bare(tmp_path_factory, built):
    environment = Environment(tmp_path_factory.mktemp("with no extra"))
    environment.install(built["wheel"])
    return environment


@pytest.fixture(scope="module")
def built(full):
    full.uv("build", "--out-dir=dist", CHECKOUT)
    [wheel], [archive] = full.folder.glob("dist/*.whl"), full.folder.glob("dist/*.tar.gz")
    return {"wheel": wheel, "archive": archive}


def test_the_wheel_and_the_archive_hold_the_sources_and_nothing_made_from_them(built):
    with zipfile.ZipFile(built["wheel"]) as wheel, tarfile.open(built["archive"]) as archive:
        listings = wheel.namelist(), archive.getnames()
    for names in listings:
        for wanted in NOT_PYTHON:
            assert any(name.endswith(wanted) for name in names), wanted
        assert not [name for name in names if name.endswith((".pyc", ".nbc", ".jar", ".class"))]


@pytest.mark.parametrize("source", ["wheel", "archive", "git"])
def test_the_demo_and_the_procedures(full, built, source):
    if source == "git" and not (CHECKOUT / ".git").exists():
        pytest.skip("this is no git checkout")
    url = f"git+{CHECKOUT.as_uri()}" if source == "git" else built[source].as_uri()
    full.install(f"divgraph[demo] @ {url}")
    server = LocalServer(full.folder)
    try:
        assert "/browser/" in full.run("divgraph", "demo", "--no-browser")
        with server.status().driver() as driver:
            [[picks]] = driver.execute_query(
                "CALL divgraph.rank.write('stars', {search: 'star', index: 'movie_text', "
                "through: 'ACTED_IN'}) YIELD picks RETURN picks"
            ).records
            assert picks == 10
            assert len(DivGraph(driver).rankings.list()) == 3
        programs = {Path(child.cmdline()[0]).parent for child in server.process().children()}
        assert programs == {full.programs}
    finally:
        server.stop()


def test_no_extra_is_needed_for_an_existing_server(bare, connection, dg):
    create_ring(dg.driver, 30)
    bare.run("divgraph", "rank", *RING_FLAGS, "--write=ring", **connection.environment())
    assert dg.rankings.get("ring") == dg.rank(**RING)


@pytest.mark.parametrize(
    ("extra", "arguments"),
    [
        ("local", ["divgraph", "db", "start"]),
        ("demo", ["divgraph", "demo", "--no-browser"]),
        ("langchain", ["python", "-c", "import divgraph.langchain"]),
        ("graphrag", ["python", "-c", "import divgraph.graphrag"]),
        ("plot", ["python", "-c", "import divgraph.topics.picture"]),
        ("embed", ["python", "-c", "from divgraph.embed.model import load; load('any/model')"]),
        ("dask", ["divgraph", "rank-many", "--each=RETURN 1", "--scheduler=inproc://none"]),
    ],
)
def test_a_missing_extra_is_named(bare, connection, extra, arguments):
    errors = bare.run(*arguments, status=1, **connection.environment())
    assert f'pip install ".[{extra}]"' in errors
    assert "Traceback" not in errors or arguments[0] == "python"
