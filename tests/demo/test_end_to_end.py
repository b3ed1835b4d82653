"""`divgraph demo` on the real films, and its link in a real Chromium that reaches no other host."""

import os
import re
import shutil
import socket
import subprocess
import sys
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from divgraph import DivGraph
from divgraph.cli.browser import ranking_link
from divgraph.cli.demo.question import DIVERSE, PICTURE, TOP
from divgraph.local.server import LocalServer

pytestmark = [pytest.mark.slow, pytest.mark.standard_ports]
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("demo home"))
    yield server
    server.stop()


def run_demo(server, *flags, **variables):
    variables |= {"DIVGRAPH_HOME": str(server.home.parent), "BROWSER": "echo Opened %s"}
    done = subprocess.run(
        [sys.executable, "-m", "divgraph", "demo", *flags],
        env=os.environ | {"COLUMNS": "80", "PYTHONUTF8": "1"} | variables,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def first_run(server):
    return run_demo(server, "--no-browser")


def link_in(run):
    return re.search(r"^http://.*", run.stdout, re.MULTILINE)[0]


def totals(run, what):
    return map(int, re.search(rf"(\d+) {what} +(\d+) {what}", run.stdout).groups())


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or pytest.skip("there is no chromium on PATH")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(
            viewport={"width": 1000, "height": 760}, permissions=["clipboard-write"]
        )
        page.set_default_timeout(PATIENCE_MS)
        yield page


def log_in_and_run(page, link, password):
    """Returns the captions of the nodes that Browser draws, without their spaces."""
    page.goto(link)
    page.get_by_test_id("password").fill(password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").first.wait_for()
    page.get_by_test_id("editor-Run").click()
    page.locator("g.relationship").first.wait_for(state="attached")
    return [caption.replace(" ", "") for caption in page.locator("g.node").all_text_contents()]


def paste_and_run(page, text):
    """Typing would not do: the editor closes each bracket that is typed."""
    page.get_by_test_id("activeEditor").click()
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")
    page.get_by_test_id("editor-Run").click()


def is_drawn(name, captions):
    """Browser cuts a long caption short."""
    return any(
        name.replace(" ", "").startswith(each.removesuffix("…")) for each in captions if each
    )


def test_the_diverse_list_covers_more(server, first_run):
    plain_films, diverse_films = totals(first_run, "films")
    plain_pairs, diverse_pairs = totals(first_run, "pairs of co-stars")
    assert diverse_films > plain_films
    assert diverse_pairs <= plain_pairs * 2 / 3
    assert server.status().password not in first_run.stdout + first_run.stderr
    assert "Opened" not in first_run.stdout


def test_a_second_run_only_ranks_and_ignores_another_server(server, first_run):
    with socket.create_server(("127.0.0.1", 0)) as other:
        again = run_demo(server, NEO4J_URI=f"bolt://127.0.0.1:{other.getsockname()[1]}")
        other.setblocking(False)
        with pytest.raises(BlockingIOError):  # Nothing has tried to connect.
            other.accept()
    assert [line.split()[0] for line in again.stderr.splitlines()] == ["Ranking"]
    assert first_run.stdout in again.stdout
    assert "NEO4J_URI names another server" in again.stdout
    assert f"Opened {link_in(first_run)}" in again.stdout


def test_the_suggested_commands_work(server, first_run, tmp_path):
    commands = re.findall(r"^  (divgraph .*)", first_run.stdout, re.MULTILINE)
    assert commands
    for command in commands:
        environment = os.environ | server.status().environment()
        subprocess.run(
            [sys.executable, "-m", *command.split()], env=environment, cwd=tmp_path, check=True
        )


def test_browser_draws_both_lists_with_names(server, first_run, page, tmp_path):
    captions = log_in_and_run(page, link_in(first_run), server.status().password)
    with server.status().driver() as driver:
        for name in (TOP, DIVERSE):
            actors = [pick.properties["name"] for pick in DivGraph(driver).rankings.get(name)]
            assert [each for each in (name, *actors) if not is_drawn(each, captions)] == []
    page.get_by_title("Collapse the node properties display").click()
    page.get_by_test_id("frame").first.screenshot(path=tmp_path / "browser.png")

    style = files("divgraph_cypher").joinpath("style.grass").read_text("utf-8")
    paste_and_run(page, f":style {style}")
    paste_and_run(page, PICTURE)
    arrows = page.get_by_test_id("frame").first.locator("g.relationship text")
    ranks = arrows.filter(has_text=re.compile(r"^\d+$"))
    expect(ranks).to_have_count(20, timeout=PATIENCE_MS)


def test_browser_finds_a_ranking_with_an_awkward_name(server, first_run, page):
    name, connection = 'R&D #1; "100%" + \\u0022 \\', server.status()
    with connection.driver() as driver:
        DivGraph(driver).rank(search="Casablanca", index="movie_text", k=1, write=name)
    captions = log_in_and_run(page, ranking_link(connection, name), connection.password)
    assert len(captions) == 2
    assert is_drawn("Casablanca", captions)
