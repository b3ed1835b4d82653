"""The examples of the manual and of the docstrings run as they stand, and give what they show.

In the manual, a `python`, `cypher` or `sh` block is run, and a `text` block right after it is its
output. Without one, it must print nothing and return no rows. Rows are written with commas, under
their columns' names. Spacing is ignored, and `...` stands for any text, such as a time or an id.
"""

import doctest
import io
import json
import re
import shlex
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import pytest

import divgraph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```(python|cypher|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL
)
EMBEDS = re.compile(r"dg\.embed\(|divgraph embed")
LENIENCE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(page):
    """The language, the code and the shown output of each."""
    return EXAMPLE.findall(page.read_text(encoding="utf-8"))


class Reader:
    """Runs examples one after another, as someone who follows a page does."""

    def __init__(self, driver, cli):
        self.driver, self.cli, self.variables = driver, cli, {"__name__": "example"}

    def python(self, code):
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, self.variables)
        return printed.getvalue()

    def cypher(self, code):
        lines = []
        with self.driver.session(notifications_min_severity="OFF") as session:
            for statement in filter(str.strip, re.split(r";[ \t]*\n", code)):
                result = session.run(statement)
                rows = [json.dumps(row, ensure_ascii=False)[1:-1] for row in result.values()]
                if result.keys():
                    lines += [", ".join(result.keys()), *rows, ""]
        return "\n".join(lines)

    def sh(self, code):
        commands = [shlex.split(line, True) for line in code.replace("\\\n", " ").splitlines()]
        assert all(words[0] == "divgraph" for words in commands), "Use a `console` block."
        return "".join(self.cli(*words[1:]).stdout for words in commands)

    def faults(self, page):
        """What each example gave, if that is not what the page shows."""
        for language, code, shown in examples(page):
            output = getattr(self, language)(code)
            if not doctest.OutputChecker().check_output(shown, output, LENIENCE):
                yield f"{code}\ngives\n\n{output}\nbut the page shows\n\n{shown or 'nothing'}\n"


@pytest.fixture
def reader(connection, driver, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in (connection.environment() | {"COLUMNS": "160"}).items():
        monkeypatch.setenv(name, value)
    reader = Reader(driver, cli)
    yield reader
    if hasattr(reader.variables.get("dg"), "close"):
        reader.variables["dg"].close()


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_give_what_the_page_shows(reader, page, request):
    if any(EMBEDS.search(code) for _, code, _ in examples(page)):
        request.getfixturevalue("embedding_model")
    if page.name == "README.md":  # Its examples follow the demo.
        reader.cli("load", "films")
    if faults := list(reader.faults(page)):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize(
    ("language", "code", "output"),
    [
        ("python", "print(1)", "1"),
        ("cypher", "RETURN 1 AS one", "one\n1"),
        (
            "sh",
            "divgraph rank --query 'MATCH (node) RETURN node' --format json",
            '{ "picks": [], ... }',
        ),
    ],
    ids=["python", "cypher", "sh"],
)
def test_a_wrong_or_missing_output_is_a_fault(reader, tmp_path, language, code, output):
    page = tmp_path / "page.md"
    shown = [f"\n```text\n{output}\n```\n", f"\n```text\n{output}0\n```\n", ""]
    page.write_text("\n".join(f"```{language}\n{code}\n```\n{each}" for each in shown))
    wrong, missing = reader.faults(page)
    assert wrong.endswith(f"{output}0\n\n")
    assert missing.endswith("nothing\n")


def docstrings(with_database):
    """Those that have examples. One whose code names `dg` or `connect` needs the database."""
    for folder in (ROOT / "plugin", ROOT / "loaders"):
        for path in sorted(folder.rglob("*.py")):
            if ">>> " not in path.read_text(encoding="utf-8"):
                continue
            module = ".".join(path.relative_to(folder).with_suffix("").parts)
            for each in doctest.DocTestFinder().find(
                import_module(module.removesuffix(".__init__"))
            ):
                code = "".join(example.source for example in each.examples)
                if code and with_database == bool(re.search(r"\b(dg|connect)\b", code)):
                    yield pytest.param(each, id=each.name)


def assert_holds(docstring, **variables):
    docstring.globs |= {"divgraph": divgraph, **variables}
    assert doctest.DocTestRunner(verbose=False, optionflags=LENIENCE).run(docstring).failed == 0


@pytest.mark.parametrize("docstring", [*docstrings(with_database=False)])
def test_docstrings(docstring):
    assert_holds(docstring)


@pytest.mark.parametrize("docstring", [*docstrings(with_database=True)])
def test_docstrings_on_the_manuals_graph(reader, docstring, request):
    """`dg` has the papers of ranking.md and, for `topics`, the documents of topics.md."""
    reader.python(examples(ROOT / "docs" / "ranking.md")[0][1])
    if any("topics" in example.source for example in docstring.examples):
        reader.cypher(examples(ROOT / "docs" / "topics.md")[0][1])
    if any(EMBEDS.search(example.source) for example in docstring.examples):
        request.getfixturevalue("embedding_model")
    assert_holds(docstring, dg=reader.variables["dg"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
