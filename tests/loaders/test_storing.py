"""What a load does to a real database."""

import shlex

import pandas as pd
import pytest

from divgraph import DivGraphError, InputError
from divgraph_loaders import is_loaded, load, writer

FILMS = pd.DataFrame(
    {
        "id": ["01", "1"],
        "title": ["Amélie", "Amélie"],
        "year": [2001, None],
        "cast": ["Actor A, Actor B, Actor C", "Actor A, Actor B"],
        "country": ["France, Germany", None],
    }
)
PAPERS = pd.DataFrame(
    {"id": ["1", "2"], "title": ["Diverse ranking", "Walks"], "references": ["2", None]}
)
TOPICS = pd.DataFrame({"topic": ["tea", "coffee"], "parent": ["drink", "drink"]})
DOCUMENTS = pd.DataFrame({"id": ["1", "2"], "text": ["green", "black"], "topic": ["tea", None]})


def edges(*pairs):
    return pd.DataFrame(map(list, pairs), columns=["source", "target"])


@pytest.fixture
def contents(cypher):
    """All nodes, relationships and indexes, without the record of loads."""

    def read():
        statements = (
            "MATCH (n:!DivGraphLoad) RETURN labels(n), properties(n)",
            "MATCH (a)-[r]->(b) RETURN a.id, type(r), properties(r), b.id",
            "SHOW INDEXES YIELD name, type, labelsOrTypes, properties, owningConstraint",
        )
        return [sorted(map(str, cypher(statement))) for statement in statements]

    return read


def test_films_are_stored_ready_to_rank(driver, cypher):
    summary = load(driver, "movies", FILMS, co_stars=True)
    assert summary.nodes == {"Actor": 3, "Movie": 2}
    assert summary.relationships == {"ACTED_IN": 5, "CO_STARRED": 3}
    assert summary.new == 13
    [film] = cypher("MATCH (:Actor {name: 'Actor C'})-[:ACTED_IN]->(m) RETURN m {.*}")
    assert film["m"] == {
        "id": "01",
        "title": "Amélie",
        "year": 2001,
        "countries": ["France", "Germany"],
    }
    assert cypher("MATCH (a)-[:CO_STARRED {weight: 2}]->(b) RETURN a.id, b.id") == [
        {"a.id": "Actor A", "b.id": "Actor B"}
    ]
    assert len(cypher("CALL db.index.fulltext.queryNodes('movie_text', 'amélie')")) == 2
    unique = cypher("SHOW CONSTRAINTS YIELD labelsOrTypes, properties WHERE properties = ['id']")
    assert sorted(row["labelsOrTypes"] for row in unique) == [["Actor"], ["Movie"]]


def test_loading_twice_changes_nothing(driver, contents, file):
    load(driver, "movies", FILMS, co_stars=True)
    before = contents()
    assert load(driver, "movies", FILMS, co_stars=True).new == 0
    assert load(driver, "movies", file(FILMS.to_csv(sep=";"))).new == 0
    assert contents() == before


def test_two_sources_with_the_same_ids(driver, cypher, contents):
    load(driver, "edges", edges("12", "23"))
    before, other = contents(), edges("21", "23")
    with pytest.raises(InputError, match=r"3 of these ids from another source.*--id-prefix"):
        load(driver, "edges", other)
    assert contents() == before

    assert load(driver, "edges", other, id_prefix="b:").new == 5
    assert load(driver, "edges", other, merge=True).new == 1
    stored = cypher("MATCH (a)-->(b) RETURN a.id + '>' + b.id AS link ORDER BY link")
    assert [row["link"] for row in stored] == ["1>2", "2>1", "2>3", "b:2>b:1", "b:2>b:3"]


def test_what_the_user_has_is_left_as_it_is(driver, cypher, contents):
    cypher("CREATE (:Paper {id: '1', title: 'Mine'}), (:Paper {id: 2}), (:Note {text: 'mine'})")
    cypher("CREATE FULLTEXT INDEX paper_text FOR (n:Note) ON EACH [n.text]")
    before = contents()
    with pytest.raises(InputError, match=r"1 of these ids .* Paper '1'"):
        load(driver, "papers", PAPERS)
    assert contents() == before

    cypher("CREATE INDEX mine FOR (n:Paper) ON (n.id)")
    indexes = contents()[2]
    summary = load(driver, "papers", PAPERS.assign(year=2001), merge=True)
    assert cypher("MATCH (a)-[:CITES]->(b) RETURN a.title, a.year, b.title") == [
        {"a.title": "Mine", "a.year": 2001, "b.title": "Walks"}
    ]
    assert [each for each in contents()[2] if "DivGraphLoad" not in each] == indexes
    assert summary.example == "divgraph rank --label Paper --relationship CITES"


@pytest.mark.parametrize(
    ("setup", "films", "message"),
    [
        ("CREATE (:Movie {title: 'Up'})", FILMS, "'titles' allows only one Movie .* 'Amélie'"),
        ("CREATE (:Movie {title: 'Amélie'})", FILMS[:1], "'titles' allows only one Movie"),
        ("CREATE (:Actor {id: 'x'}), (:Actor {id: 'x'})", FILMS[:1], "Actor nodes .* share an id"),
    ],
)
def test_a_clash_with_the_users_graph_stops_before_writing(
    driver, cypher, contents, setup, films, message
):
    cypher("CREATE CONSTRAINT titles FOR (n:Movie) REQUIRE n.title IS UNIQUE")
    cypher(setup)
    before = contents()
    with pytest.raises(InputError, match=message):
        load(driver, "movies", films)
    assert contents() == before


def test_a_bad_last_line_writes_nothing(driver, contents, file):
    before = contents()
    path = file("".join(f"{n} {n + 1}\n" for n in range(60_000)) + "7\n")
    with pytest.raises(InputError, match="line 60001"):
        load(driver, "edges", path)
    with pytest.raises(InputError, match="nothing to load"):
        load(driver, "edges", file("source,target\n"))
    assert contents() == before


def stop_at(name, count):
    def progress(step, done, total):
        if step == name and done >= count:
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(writer, "NODE_BATCH", 1)
    monkeypatch.setattr(writer, "LINK_BATCH", 1)


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("step", ["Storing Actor", "Storing ACTED_IN", "Indexing text"])
def test_an_interrupted_load_completes(driver, cypher, step):
    with pytest.raises(KeyboardInterrupt):
        load(driver, "movies", FILMS, progress=stop_at(step, 1))
    assert not is_loaded(driver, "movies")
    load(driver, "movies", FILMS)
    assert is_loaded(driver, "movies")
    assert len(cypher("MATCH (n:Actor|Movie) RETURN n")) == 5
    assert len(cypher("MATCH (:Actor)-[r:ACTED_IN]->(:Movie) RETURN r")) == 5
    cypher("MATCH (n:Movie) DETACH DELETE n")
    assert not is_loaded(driver, "movies")


def test_a_rerun_does_not_take_another_sources_nodes_for_its_own(driver, cypher):
    with pytest.raises(KeyboardInterrupt):
        load(driver, "edges", edges("12"), progress=stop_at("Storing Node", 0))
    load(driver, "edges", edges("21"))
    with pytest.raises(InputError, match="another source"):
        load(driver, "edges", edges("12"))
    cypher("MATCH (n:Node) DETACH DELETE n")
    load(driver, "edges", edges("12"))
    with pytest.raises(InputError, match="another source"):
        load(driver, "edges", edges("21"))


def test_two_runs_at_once_store_everything_once(driver, cypher):
    def start_again(step, done, total):
        if (step, done) == ("Storing ACTED_IN", 0):
            load(driver, "movies", FILMS)

    with pytest.raises(DivGraphError, match="started again"):
        load(driver, "movies", FILMS, progress=start_again)
    assert len(cypher("MATCH ()-[r:ACTED_IN]->() RETURN r")) == 5


def test_documents_attach_to_their_taxonomy(driver, cypher):
    with pytest.raises(InputError, match="divgraph load taxonomy"):
        load(driver, "documents", DOCUMENTS)
    load(driver, "taxonomy", TOPICS, taxonomy="first")
    load(driver, "documents", DOCUMENTS)
    load(driver, "taxonomy", TOPICS, taxonomy="second")
    with pytest.raises(InputError, match=r"\['first', 'second'\] with --taxonomy"):
        load(driver, "documents", DOCUMENTS, id_prefix="b")
    load(driver, "documents", DOCUMENTS, id_prefix="b", taxonomy="second")
    load(driver, "edges", edges("21"), label="Document", type="CITES", merge=True)
    assert cypher("MATCH (d)-[:HAS_TOPIC]->(t) RETURN d.id, t.taxonomy, t.id ORDER BY d.id") == [
        {"d.id": "1", "t.taxonomy": "first", "t.id": "tea"},
        {"d.id": "b1", "t.taxonomy": "second", "t.id": "tea"},
    ]
    assert cypher("MATCH (a)-[:CITES]->(b) RETURN a.text, b.text") == [
        {"a.text": "black", "b.text": "green"}
    ]


@pytest.mark.parametrize(
    ("format", "content", "flags"),
    [
        ("papers", PAPERS.to_csv(), []),
        ("movies", FILMS.to_csv(), []),
        ("edges", "1 2 3\n", ["--label", "a `b' $c", "--type", "{d} e", "--weight-column", "3"]),
    ],
    ids=["search", "through", "odd names"],
)
def test_the_command_prints_an_example_that_runs(driver, cli, file, format, content, flags):
    printed = cli("load", format, file(content), *flags)
    assert "Storing" in printed.stderr
    program, *arguments = shlex.split(printed.stdout.partition("Try: ")[2])
    assert program == "divgraph"
    assert len(cli(*arguments, "--format", "csv").stdout.splitlines()) > 1
