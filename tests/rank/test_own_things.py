"""What divgraph has stored never counts in a ranking, and a user's namesakes stay the user's."""

import pytest

from divgraph import DivGraph, InputError

LINKED = {"label": "N", "score": "score", "relationship": "R"}
FIT = "f2a351a1713b45f49d0d3646c97ef691"


@pytest.fixture
def films(graph, cypher):
    ids = graph(dict(zip("abcdef", [9, 8, 7, 6, 5, 4], strict=True)), ["ab", "cd", "ef", "bc"])
    ids |= graph({"u": {}, "v": {}}, ["ua", "ub", "vb", "vc"], label="User", type="RANKED")
    for type in ("LIKES", "LABELED_AS"):
        graph({}, ["ua", "ub", "vb", "vc"], type=type)
    return ids


def test_no_source_or_similarity_sees_them(rank, dg, cypher, films):
    requests = [
        {"label": "N", "score": "score", "through": type, "k": 4}
        for type in ("RANKED", "LIKES", "LABELED_AS")
    ] + [
        *({"seeds": [films["a"]], "through": type} for type in ("RANKED", "LIKES", "LABELED_AS")),
        {"query": "MATCH (node) RETURN node", "relationship": ["R", "LABELED_AS"]},
        {"query": "MATCH (node) RETURN node, 1", "relationship": "R"},
    ]
    network = {"label": "N", "through": ["RANKED", "LIKES"]}

    def lists():
        near = dg.snapshot(**network).rank(seeds=[films["a"]])
        return [*(rank(**each) for each in requests), [*dg.rank_many(requests), near]]

    before = lists()
    dg.rank(**LINKED, write="all", owner=films["u"])
    dg.rank(**LINKED, k=2, offset=3, write="two")
    cypher(
        "MATCH (ranking:DiverseRanking), (n:N) WHERE n.score % 5 = 4 CREATE (n)-[:LIKES]->(ranking)"
    )
    cypher(
        """
        MATCH (n:N), (topic:N {id: 'e'}) WHERE n <> topic
        CREATE (n)-[:LABELED_AS {model: 'm', fitId: $fit, distance: 1.0, margin: 1.0}]->(topic)
        """,
        fit=FIT,
    )
    assert lists() == before
    everything = [row["id"] for row in cypher("MATCH (n) RETURN elementId(n) AS id")]
    assert sorted(rank(candidates=everything, relationship="R", k=99)) == sorted(films)


def test_a_procedure_may_be_handed_them(dg, cypher, films):
    dg.rank(**LINKED, write="all")
    [row] = cypher(
        """
        MATCH (n) WITH collect(n) AS nodes
        CALL divgraph.rank.stats({candidates: nodes, relationship: 'R', k: 99}) YIELD picks
        RETURN picks
        """
    )
    assert row == {"picks": len(films)}


def test_asking_for_them_is_an_error(rank, dg, cypher, graph):
    graph({"a": 2, "b": 1}, ["ab"])
    dg.rank(**LINKED, write="all")
    [row] = cypher("MATCH (ranking:DiverseRanking) RETURN elementId(ranking) AS id")
    for options in (
        {"label": "N", "through": "RANKED"},
        {"label": "DiverseRanking", "score": "candidates"},
        {"seeds": [row["id"]], "relationship": "R"},
    ):
        with pytest.raises(InputError, match="divgraph has stored, which never counts"):
            rank(**options)


def test_a_user_s_own_ranking_node_is_refused_and_kept(dg, cypher, films):
    mine = {"name": "mine", "format": 1, "checksum": 5, "options": "{}"}
    cypher("MATCH (n {id: 'a'}) CREATE (:DiverseRanking $mine)-[:RANKED {rank: 1}]->(n)", mine=mine)
    with pytest.raises(InputError, match="did not store has the name 'mine'"):
        dg.rank(**LINKED, write="mine")
    with pytest.raises(InputError, match="did not store"):
        dg.rank_many([{"write": "mine"}], skip_stored=True, **LINKED)
    assert (dg.rankings.list(), dg.rankings.drop("mine")) == ([], False)
    assert cypher("MATCH (r:DiverseRanking)-->() RETURN properties(r) AS r") == [{"r": mine}]


def test_a_user_s_relationships_on_a_ranking_outlast_it(dg, cypher, films):
    dg.rank(**LINKED, write="list")
    cypher("MATCH (r:DiverseRanking), (u {id: 'u'}) CREATE (u)-[:SAW]->(r)-[:RANKED {by: 1}]->(u)")
    assert dg.rank(**LINKED, k=2, write="list") == dg.rankings.get("list")
    with pytest.raises(InputError, match="did not store: 'RANKED', 'SAW'"):
        dg.rankings.drop("list")
    assert cypher("MATCH (:DiverseRanking)-[r]-(:User) RETURN count(r) AS n") == [{"n": 2}]
    assert len(dg.rankings.get("list")) == 2


def test_a_user_s_repeated_model_names_do_not_stop_a_ranking(driver, dg, cypher, films):
    from divgraph.store.schema import constraints

    cypher("DROP CONSTRAINT divgraph_model_name")
    try:
        cypher("CREATE (:TopicModel {name: 'lda'}), (:TopicModel {name: 'lda'})")
        assert dg.rank(**LINKED, write="list") == dg.rankings.get("list")
    finally:
        cypher("MATCH (model:TopicModel) DELETE model")
        cypher(constraints()["TopicModel"])


def test_an_owner_in_doubt_needs_its_label(dg, cli, cypher, graph):
    graph({"7": 2, "8": 1}, [("7", "8")])
    graph({"7": {}, "9": {}}, label="User")
    options = LINKED | {"key": "id", "write": "list"}

    def owner():
        return cypher("MATCH ()-[:RANKED_FOR]->(n) RETURN labels(n)[0] + n.id AS n")[0]["n"]

    snapshot = dg.snapshot(**LINKED, key="id")
    for id in "79":
        with pytest.raises(InputError, match=r"a 'User' node has the id.*with owner_label"):
            dg.rank(**options, owner=id)
    with pytest.raises(InputError, match="owner_label"):
        snapshot.rank(write="list", owner="7")
    with pytest.raises(Exception, match="a 'User' node has the id"):
        cypher("CALL divgraph.rank.write('list', $c)", c=LINKED | {"key": "id", "owner": "7"})
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert "owner_label" in cli("rank", *flags, "--owner=7", check=False).stderr
    assert dg.rankings.list() == []

    cli("rank", *flags, "--owner=7", "--owner-label=User")
    assert owner() == "User7"
    dg.rank(**options, owner="8")
    assert owner() == "N8"
    dg.rank(**options | {"score": None}, seeds=["7"], owner="7")
    assert owner() == "N7"


@pytest.mark.slow
def test_a_user_s_repeated_ranking_names_do_not_stop_the_local_server(private_server):
    with private_server.start().driver() as driver:
        driver.execute_query("DROP CONSTRAINT divgraph_ranking_name")
        driver.execute_query("UNWIND [1, 2] AS s CREATE (:DiverseRanking {name: 'x', s: s})")
    private_server.stop()
    with (
        private_server.start().driver() as driver,
        pytest.raises(InputError, match="each DiverseRanking node to be unique"),
    ):
        DivGraph(driver).rank(label="DiverseRanking", score="s", write="list")
