from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from io import BytesIO

import pytest
from neo4j.exceptions import TransientError

import divgraph
from divgraph.base.options import camel_case
from divgraph.bridge.pipe import Pipe
from divgraph.jar.sources import SOURCES
from tests.bridge.graphs import NETWORK, STREAM, create_papers, ids
from tests.conftest import SERVER
from tests.procedures import refused

WRITE = "CALL divgraph.rank.write($name, $config)"
COUNT_RANKED = "MATCH (:DiverseRanking)-[ranked:RANKED]->() RETURN count(ranked)"


@pytest.fixture
def session(driver):
    create_papers(driver)
    with driver.session() as session:
        yield session


def config_of(options):
    return {camel_case(name): value for name, value in options.items()}


def test_each_procedure_is_listed_with_its_mode_and_a_description(cypher):
    listed = cypher("SHOW PROCEDURES YIELD * WHERE name STARTS WITH 'divgraph.'")
    modes = {row["name"].removeprefix("divgraph."): row["mode"] for row in listed}
    assert [modes[name] for name in ("version", "rank.stream", "rank.stats")] == ["READ"] * 3
    assert [modes[name] for name in ("rank.write", "rank.drop")] == ["WRITE"] * 2
    assert all(row["description"].endswith(".") for row in listed)
    assert cypher("CALL divgraph.version()")[0]["version"] == divgraph.__version__


@pytest.mark.parametrize(
    "options",
    [
        NETWORK,
        NETWORK | {"k": 0},
        NETWORK | {"explain": True, "offset": 2, "k": 5, "weight": "strength", "diversity": 0.8},
        NETWORK | {"group": "venue", "max_per_group": 1},
        NETWORK | {"where": "node.year >= $since", "parameters": {"since": 2005}, "pool": 20},
        NETWORK | {"key": "id", "exclude": ["p1", "p2"], "seen": ["p3"]},
        {"label": "Paper", "relationship": "CITES", "relevance": "divrank", "direction": "out"},
        {"label": "Paper", "through": ["WROTE", "<CITES"]},
        {"label": "Paper", "score": "stars", "embedding": "vector"},
        {"label": "Paper", "key": "id", "seeds": {"p0": 2, "p50": 1}, "relationship": "CITES"},
        {"query": "MATCH (p:Paper) RETURN p AS node, p.stars AS score;", "through": "WROTE"},
    ],
    ids=lambda options: ",".join(options),
)
def test_a_procedure_gives_what_python_gives(session, dg, options):
    expected = dg.rank(**options)
    rows = list(session.run(STREAM, config=config_of(options)))
    assert len(rows) == len(expected)
    for row, pick in zip(rows, expected, strict=True):
        assert row["node"].element_id == pick.element_id
        assert (row["rank"], row["covers"]) == (pick.rank, pick.covers)
        assert (row["score"], row["gain"]) == pytest.approx((pick.score, pick.gain))
        covered = row["covered"] and [node.element_id for node in row["covered"]]
        assert covered == (None if pick.covered is None else list(pick.covered))
    stats = session.run("CALL divgraph.rank.stats($c)", c=config_of(options)).single()
    assert stats["picks"] == len(expected)
    assert stats["metrics"] == pytest.approx(asdict(expected.metrics))


def test_a_search_is_diversified_as_in_python(session, dg):
    session.run("CREATE FULLTEXT INDEX titles FOR (p:Paper) ON EACH [p.title]").consume()
    session.run("CALL db.awaitIndexes()").consume()
    options = {"search": "parsing", "index": "titles", "relationship": "CITES"}
    expected = [pick.properties["id"] for pick in dg.rank(**options)]
    from_hits = session.run(
        """
        CALL db.index.fulltext.queryNodes('titles', 'parsing') YIELD node, score
        WITH collect({node: node, score: score}) AS hits
        CALL divgraph.rank.stream({candidates: hits, relationship: 'CITES'}) YIELD node
        RETURN node.id
        """
    )
    assert from_hits.value() == ids(session, options) == expected


def test_a_vector_search_is_diversified_as_in_python(session, dg):
    session.run(
        "CREATE VECTOR INDEX vectors FOR (p:Paper) ON p.vector "
        "OPTIONS {indexConfig: {`vector.dimensions`: 4}}"
    ).consume()
    session.run("CALL db.awaitIndexes()").consume()
    options = {"vector": [1, 0, 0.5, 0], "index": "vectors", "embedding": "vector"}
    assert ids(session, options) == [pick.properties["id"] for pick in dg.rank(**options)]
    with refused("holds vectors of 4"):
        ids(session, options | {"vector": [1, 0]})


def test_a_ranking_is_stored_replaced_and_dropped(session, dg):
    session.run(WRITE, name="best", config=NETWORK).consume()
    written = session.run(WRITE, name="best", config=NETWORK | {"k": 3}).single()
    assert (written["name"], written["picks"]) == ("best", 3)
    assert list(dg.rankings.get("best")) == list(dg.rank(**NETWORK, k=3))
    drop = "CALL divgraph.rank.drop('best') YIELD dropped RETURN dropped"
    assert session.run(drop).value() == [True]
    assert session.run(drop).value() == [False]
    assert session.run(COUNT_RANKED).value() == [0]


def test_it_sees_uncommitted_data_and_rolls_back_with_the_caller(session):
    with session.begin_transaction() as transaction:
        transaction.run("CREATE (:Paper {id: 'new', stars: 9})").consume()
        assert ids(transaction, NETWORK)[0] == "new"
        transaction.run(WRITE, name="best", config=NETWORK).consume()
        assert transaction.run(COUNT_RANKED).value() == [10]
        transaction.rollback()
    assert session.run(COUNT_RANKED).value() == [0]
    assert "new" not in ids(session, NETWORK)


def test_it_runs_for_each_row_and_in_transactions(session):
    session.run(
        """
        MATCH (author:Author)
        CALL (author) {
            MATCH (author)-[:WROTE]->(paper)
            WITH author, collect(paper) AS papers
            CALL divgraph.rank.write('for ' + author.id,
                {candidates: papers, score: 'stars', relationship: 'CITES', k: 2, owner: author})
            YIELD picks
            FINISH
        } IN TRANSACTIONS OF 3 ROWS
        """
    ).consume()
    own = "MATCH (a)<-[:RANKED_FOR]-()-[:RANKED]->()<-[:WROTE]-(a) RETURN count(*)"
    assert session.run(own).value() == session.run(COUNT_RANKED).value() == [20]


@pytest.mark.parametrize("call", ["stream($c)", "stats($c)", "write('name', $c)"])
@pytest.mark.parametrize(
    "query",
    [
        "CREATE (node:Intruder) RETURN node, 1 AS score",
        "CALL divgraph.rank.write('inner', $inner) YIELD picks "
        "MATCH (node:Paper) RETURN node, 1 AS score",
    ],
)
def test_a_query_cannot_write(session, call, query):
    config = {"query": query, "parameters": {"inner": NETWORK}}
    with refused("must only read"):
        session.run(f"CALL divgraph.rank.{call}", c=config).consume()
    assert session.run("MATCH (n:Intruder|DiverseRanking) RETURN count(n)").value() == [0]


@pytest.mark.parametrize("verb", ["stream", "stats"])
def test_reading_procedures_refuse_to_store(session, verb):
    with refused(r"call divgraph\.rank\.write"):
        session.run(f"CALL divgraph.rank.{verb}($c)", c=NETWORK | {"write": "best"}).consume()


def test_a_missing_schema_is_answered_with_the_statement_that_mends_it(session):
    session.run("DROP CONSTRAINT divgraph_ranking_name").consume()
    with refused(r"schema\.cypher") as raised:
        session.run(WRITE, name="best", config=NETWORK).consume()
    session.run(str(raised.value).partition("\n")[2]).consume()
    assert session.run(WRITE, name="best", config=NETWORK).single()["picks"] == 10


def test_bad_options_get_the_message_that_python_gives(session, dg):
    for bad in [
        {"k": -1},
        {"k": "ten"},
        {"diversty": 0.3},
        {"diversity": float("nan")},
        {"method": "../../os"},
        {"label": "Papers"},
        {"relationship": "WROTE"},
        {"score": "title"},
        {"key": "id", "exclude": ["名前 %s"]},
        {"where": "node.year >"},
        {"where": "node.year / 0 = 1"},
    ]:
        with pytest.raises(divgraph.InputError) as in_python:
            dg.rank(**NETWORK | bad)
        with refused() as in_cypher:
            ids(session, NETWORK | bad)
        assert str(in_python.value) in str(in_cypher.value)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"maxPerGroup": 0}, "maxPerGroup must be"),
        ({"group": "venue"}, "group needs maxPerGroup"),
        ({"group": "max_per_group", "maxPerGroup": 0}, "maxPerGroup must be"),
        ({"maxPerGrup": 1}, "no option 'maxPerGrup'. The nearest is 'maxPerGroup'"),
        ({"max_per_grup": 1}, "no option 'max_per_grup'. The nearest is 'maxPerGroup'"),
        ({"k": "it's max_per_group"}, 'not "it\'s max_per_group"'),
        ({"label": "max_per_group"}, "no label 'max_per_group'"),
        ({"where": "max_per_group > 1"}, "Variable `max_per_group` not defined"),
        ({"score": None, "query": "RETURN 1 AS max_per_group"}, "it returns max_per_group"),
    ],
)
def test_errors_spell_options_as_cypher_does_and_keep_the_users_words(session, config, message):
    with refused() as raised:
        ids(session, NETWORK | config)
    assert message in str(raised.value)


def test_errors_of_topics_spell_options_as_cypher_does(session):
    for call, name in [("write", "batchSize"), ("fit", "topicLabel")]:
        with refused(f"{name} must be"):
            session.run(f"CALL divgraph.topics.{call}('m', $c)", c={name: 0}).consume()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{label: split('😀', '')[0]}", r"lone surrogate U\+D83D"),
        (
            """{query: "MATCH (node:Paper) RETURN node, 1 AS score, split('😀', '')[1] AS group",
                maxPerGroup: 1}""",
            r"lone surrogate U\+DE00",
        ),
        ("{candidates: reduce(list = [], i IN range(1, 300) | [list])}", "nested at most"),
    ],
    ids=["argument", "row", "depth"],
)
def test_a_value_that_cannot_reach_python_is_refused(session, config, message):
    with refused(message):
        session.run(f"CALL divgraph.rank.stream({config})").consume()
    assert len(ids(session, NETWORK)) == 10


@pytest.mark.parametrize(
    ("value", "message"), [("\ud800", "lone surrogate"), (2**64, "64 bits"), (-(2**64), "64 bits")]
)
def test_a_value_that_cannot_reach_java_is_refused_before_anything_is_sent(value, message):
    sent = BytesIO()
    with pytest.raises(divgraph.InputError, match=message):
        Pipe(BytesIO(), sent).send("run", {"value": [value]})
    assert sent.getvalue() == b""


def test_no_procedure_is_offered_to_the_parallel_runtime():
    """Only Enterprise Edition has that runtime, so this can check no more than the source."""
    source = "".join(file.read_text(encoding="utf-8") for file in SOURCES)
    assert source.count("@NotThreadSafe") == source.count("@Procedure(")


@pytest.mark.skipif(SERVER["release"].startswith("5."), reason="5.26 has no VECTOR type")
@pytest.mark.parametrize("kind", ["FLOAT32", "FLOAT64", "INTEGER8"])
def test_vectors_are_read_in_arguments_and_in_rows(session, kind):
    def picks(config):
        call = f"CYPHER 25 CALL divgraph.rank.stream({config}) YIELD node RETURN node.id"
        return session.run(call).value()

    session.run("CREATE VECTOR INDEX vectors FOR (p:Paper) ON p.vector").consume()
    session.run("CALL db.awaitIndexes()").consume()
    vector = f"vector([2, 0, -1, 0], 4, {kind})"
    assert picks(f"{{vector: {vector}, index: 'vectors'}}") == picks(
        "{vector: [2, 0, -1, 0], index: 'vectors'}"
    )
    papers = "CYPHER 25 MATCH (node:Paper) RETURN node, node.stars AS score"
    groups = f"{papers}, vector([node.year % 3], 1, {kind}) AS group"
    assert len(picks(f"{{query: '{groups}', maxPerGroup: 2}}")) == 6
    same = f"CYPHER 25 MATCH (node:Paper) WHERE $sent = {vector} RETURN node, 1 AS score"
    assert len(picks(f"{{query: '{same}', parameters: {{sent: {vector}}}}}")) == 10


def test_values_keep_their_types_on_the_way_there_and_back(session):
    def picks(sent, expected):
        statement = f"""
            MATCH path = (paper:Paper {{id: 'p0'}})<-[wrote:WROTE]-()
            WITH {sent} AS sent
            CALL divgraph.rank.stats({{label: 'Paper', score: 'stars', where: $where,
                                      parameters: {{sent: sent, type: valueType(sent)}}}})
            YIELD picks RETURN picks
            """
        where = f"valueType($sent) = $type AND {expected}"
        return session.run(statement, where=where).single()["picks"]

    literals = """[
        date('2020-02-29'), datetime('2020-01-01T00:00:00.000000001[Asia/Tokyo]'), time('10:00+02'),
        localtime('10:00'), localdatetime('2020-01-01T10:00'), duration('P1M2DT3.000000004S'),
        point({x: 1, y: 2}), point({latitude: 1, longitude: 2, height: 3}),
        0, -1, -33, 127, 128, -129, 255, 256, -32769, 65536, 4294967295, 4294967296, -2147483649,
        9223372036854775807, -9223372036854775808, 1.0, 1e-300, Infinity, true, false,
        '', 'ünï 😀', {a: {b: []}}, range(-33000, 33000),
        reduce(text = 'x', step IN range(1, 17) | text + text)
    ]"""
    assert picks(literals, f"$sent = {literals}") == 10
    assert picks("[1, 1.0]", "toStringList($sent) = ['1', '1.0']") == 10
    assert picks("[1, 1.0]", "toStringList($sent) = ['1.0', '1']") == 0
    assert picks("[NaN, null]", "isNaN($sent[0]) AND $sent[1] IS NULL") == 10
    assert picks("paper", "node = $sent") == 1
    assert picks("wrote", "node = endNode($sent)") == 1
    assert picks("path", "node = nodes($sent)[0]") == 1
    assert picks("paper.vector", "node.vector = $sent") == 1


def test_equal_dates_are_one_group(session, dg):
    session.run("MATCH (p:Paper) SET p.day = date({year: 2000 + p.year % 3})").consume()
    options = NETWORK | {"group": "day", "max_per_group": 2}
    expected = [pick.properties["id"] for pick in dg.rank(**options)]
    assert ids(session, options) == expected
    assert len(expected) == 6


def test_rows_arrive_whole_when_they_fill_several_batches(cypher):
    cypher(
        """
        CREATE (root:Topic {id: 'root'})
        FOREACH (side IN [0, 1] |
            CREATE (topic:Topic {id: toString(side)})-[:SUBTOPIC_OF]->(root)
            FOREACH (step IN range(1, 10) |
                CREATE (:Document {vector: [side, 1 - side, step / 100.0]})-[:HAS_TOPIC]->(topic)))
        FOREACH (number IN range(1, 40000) |
            CREATE (:Document {number: number, vector: [1.0, 0.0, 0.0]}))
        """
    )
    cypher("CALL divgraph.topics.fit('sides', {embedding: 'vector'})")
    # Labelling reads a row for each document, and only then applies `where`.
    [done] = cypher("CALL divgraph.topics.write('sides', {where: 'node.number % 100 = 0'})")
    assert done["labelled"] == 400


def test_a_query_may_call_divgraph_from_many_clients_at_once(session, driver):
    inner = f"{STREAM} YIELD node, score RETURN node, score"
    nested = {"query": inner, "parameters": {"config": NETWORK}, "k": 3}

    def call(client):
        with driver.session() as own:
            return ids(own, nested)

    best = session.run(f"{inner} ORDER BY score DESC LIMIT 3", config=NETWORK).value()
    with ThreadPoolExecutor(12) as clients:
        assert list(clients.map(call, range(12))) == [[node["id"] for node in best]] * 12


def test_a_query_that_calls_itself_for_ever_is_stopped(session):
    query = """
        CALL divgraph.rank.stream({query: $query, parameters: {query: $query}})
        YIELD node, score RETURN node, score"""
    with refused("at most 8 levels"):
        session.run(query, {"query": query}).consume()
    assert len(ids(session, NETWORK)) == 10


def test_a_deadlock_stays_an_error_that_drivers_retry(session, driver):
    for name in "ab":
        session.run(WRITE, name=name, config=NETWORK).consume()
    with driver.session() as other, ThreadPoolExecutor() as pool:
        first, second = session.begin_transaction(), other.begin_transaction()
        first.run("MATCH (r:DiverseRanking {name: 'a'}) SET r.held = true").consume()
        second.run("MATCH (r:DiverseRanking {name: 'b'}) SET r.held = true").consume()

        def write(transaction, name):
            with transaction:
                transaction.run(WRITE, name=name, config=NETWORK).consume()

        calls = [pool.submit(write, first, "b"), pool.submit(write, second, "a")]
        errors = [call.exception() for call in calls if call.exception()]
    assert [type(error) for error in errors] == [TransientError], errors
