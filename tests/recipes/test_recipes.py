"""Each recipe runs as it stands and returns what its comment says. tests/topics has the rest."""

import re
from importlib.resources import files

import pytest

from divgraph.cli.demo import question as demo
from tests.films import create_films, saga_of

RECIPES = files("divgraph_cypher")
EVERYTHING = """
    RETURN COLLECT { MATCH (node) RETURN elementId(node) ORDER BY elementId(node) } AS nodes,
           COUNT { ()-->() } AS relationships"""


@pytest.fixture
def recipe(cypher):
    """Run a recipe's statements, and return the rows of each that has any."""

    def run(name):
        statements = re.split(r";\n", RECIPES.joinpath(f"{name}.cypher").read_text("utf-8"))
        return [rows for each in statements if each.strip() and (rows := cypher(each))]

    return run


@pytest.fixture
def films(cypher):
    create_films(cypher)


@pytest.fixture
def stored(films, dg):
    demo.cast(dg, demo.TOP, "top")
    demo.cast(dg, demo.DIVERSE, "gender")
    return {name: dg.rankings.get(name) for name in (demo.TOP, demo.DIVERSE)}


def column(rows, name):
    return [row[name] for row in rows]


def sagas(names):
    return "".join(sorted(map(saga_of, names)))


def test_every_recipe_has_a_test_and_is_in_the_manual(request):
    tests = request.path.read_text("utf-8")
    manual = (request.config.rootpath / "docs" / "cypher.md").read_text("utf-8")
    names = [each.name for each in RECIPES.iterdir()]
    assert [name for name in names if name not in manual] == []
    ours = [name.split(".")[0] for name in names if name.startswith(("rank-", "stored-", "job-"))]
    assert [name for name in ours if f'recipe("{name}")' not in tests] == []


def test_search(films, recipe):
    [rows] = recipe("rank-search")
    assert column(rows, "rank") == [1, 2, 3, 4, 5]
    assert sagas(column(rows, "film")[:3]) == "ABC"


def test_match(films, recipe):
    [rows] = recipe("rank-match")
    assert len(rows) == 10
    assert rows[0]["films"] == 12
    assert sagas(column(rows, "actor")[:3]) == "ABC"


def test_beside_top(films, recipe):
    [rows] = recipe("rank-beside-top")
    assert column(rows, "plain") == [f"Actor A{number}" for number in range(10, 20)]
    assert sagas(column(rows, "diverse")[:3]) == "ABC"


def test_explain(films, recipe):
    [rows] = recipe("rank-explain")
    for row in rows[:3]:
        assert (row["covers"], sagas(row["closest"])) == (11, 3 * saga_of(row["actor"]))


def test_per_group(films, recipe):
    [rows] = recipe("rank-per-group")
    assert column(rows, "genre") == ["Drama", "Fantasy", "Musical"]
    assert [sagas(row["actors"]) for row in rows[1:]] == ["ABC", "ABC"]
    assert len({name.split()[1] for name in rows[0]["actors"]}) == 3  # No two of one spin-off.


def test_per_user_and_delete(stored, recipe, cypher):
    before = cypher(EVERYTHING)
    [rows] = recipe("rank-per-user")
    assert {row["user"]: sorted(row["films"]) for row in rows} == {
        "Actor A10": ["Spin-off A11", "Spin-off A12"],
        "Actor A11": ["Spin-off A10", "Spin-off A12"],
        "Actor A12": ["Spin-off A10", "Spin-off A11"],
    }
    [listed] = recipe("stored-list")
    assert [(row["owner"], row["picks"]) for row in listed] == [
        *((f"Actor A{number}", 2) for number in (10, 11, 12)),
        *[(None, 10)] * 2,
    ]
    [dropped] = recipe("stored-delete")
    assert column(dropped, "dropped") == [True] * 3
    assert cypher(EVERYTHING) == before


def test_read_and_compare(stored, recipe):
    top, diverse = (
        {pick.properties["name"]: pick.rank for pick in each} for each in stored.values()
    )
    [rows] = recipe("stored-read")
    assert column(rows, "name") == list(diverse)
    [rows] = recipe("stored-compare")
    assert [tuple(row.values()) for row in rows] == [
        (name, top.get(name), diverse.get(name)) for name in top | diverse
    ]


class TestWithTheirOwnSamples:
    @pytest.fixture(autouse=True)
    def leaves_the_database_as_it_was(self, cypher):
        cypher("CREATE (:Customer {name: 'customer 42'})-[:BOUGHT]->(:Product), (:Chunk), (:Note)")
        before = cypher(EVERYTHING), cypher("SHOW INDEXES YIELD name")
        yield
        assert (cypher(EVERYTHING), cypher("SHOW INDEXES YIELD name")) == before

    def test_vector(self, recipe):
        [rows] = recipe("rank-vector")
        assert ["password" in row["note"] for row in rows] == [True, False, False]

    def test_recommendations(self, recipe):
        [summary], served, _ = recipe("job-recommendations")
        assert summary["density"] == 0 < summary["topDensity"]
        assert sorted(column(served, "shelf")) == ["camping", "coffee", "drawing"]
        assert not {"grinder", "tent", "pencils"} & set(column(served, "product"))

    def test_graphrag(self, recipe):
        [rows] = recipe("job-graphrag")
        assert column(rows, "tenant") == ["tenant-a"] * 4
        assert ["1941" in text for text in column(rows, "text")] == [False, False, False, True]
        assert column(rows, "via") == [None, None, None, rows[2]["text"]]
