"""The examples of the manual run as they stand, each page on an empty database."""

import doctest
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|cypher|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]
WITH_DOCTESTS = [
    ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
    for folder in (ROOT / "plugin", ROOT / "loaders")
    for path in sorted(folder.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, connection, cypher, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in connection.environment().items():
        monkeypatch.setenv(name, value)
    if page.name == "README.md":  # Its examples are on films.
        (tmp_path / "films.txt").write_text(
            "Star A (1990)/Actor A/Actor B\nStar B (1991)/Actor B\n"
        )
        cli("load", "movies", "films.txt")
    namespace = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "cypher":
            for statement in filter(str.strip, re.split(r";[ \t]*\n", code)):
                cypher(statement)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("divgraph "):
                    cli(*shlex.split(line, comments=True)[1:])
    if hasattr(namespace.get("dg"), "close"):
        namespace["dg"].close()


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstrings_run(module):
    result = doctest.testmod(import_module(module))
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
