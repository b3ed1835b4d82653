"""Any Cypher that only reads is a `query`, as it was written."""

import pytest

from divgraph import InputError

QUERIES = [
    "MATCH (order:N) RETURN order AS node, order.limit, 1, true ORDER BY order.id LIMIT 5",
    "MATCH (node:N) RETURN DISTINCT node, 'a, b' + node.id, [x IN [1, 2] | x], {a: 1}",
    "MATCH (node:N) RETURN node, node.id UNION MATCH (node:N) RETURN node, node.id",
    "MATCH (node:N) CALL (node) { RETURN 1 AS one } RETURN *, one + 1 ;",
    "/* RETURN 1, */ MATCH (node:N) // RETURN 2;\n return node, '//' AS `a, b`, node.`x y`",
    "cypher runtime=slotted MATCH (node:N) WITH node, 1 AS skip RETURN node, skip, -skip",
    "CYPHER runtime=parallel MATCH (node:N) RETURN node",
    "MATCH (node:N) RETURN node, COUNT { MATCH (n) RETURN n }, CASE WHEN true THEN 1 END",
    "MATCH (node:N) RETURN node // the end",
    "MATCH (node:N) RETURN node, 1 AS count, 2 AS columns, 3 AS rows",
    "CALL dbms.components() YIELD name MATCH (node:N) RETURN node",
    "CALL dbms.components() YIELD name CALL db.labels() YIELD label MATCH (node:N) RETURN node",
]
SCORED = [
    "CALL db.index.fulltext.queryNodes('words', 'cat') YIELD node, score",
    "MATCH (next:N) RETURN next AS node,\n next.s AS score",
    "MATCH (next:N) RETURN next AS node, 2 *\n next.s AS score",
    "MATCH (n:N) WITH n, 1 AS offset RETURN n AS node, n.s + offset AS score",
    "MATCH (n:N) WITH n, 1 AS limit RETURN n.id, n AS node, n.s + limit AS score",
]
WRITING = [
    "CALL dbms.components() YIELD name CREATE (node:N) RETURN node",
    "CALL dbms.components() YIELD name MATCH (node:N) SET node.s = 0 RETURN node",
    "CALL dbms.components() YIELD name MATCH (node:N) DETACH DELETE node RETURN node",
    "CALL dbms.components() YIELD name MATCH (node:N) FOREACH (x IN [1] | REMOVE node.s) RETURN *",
    "CALL dbms.components() YIELD name MERGE (node:M) RETURN node",
    "CALL dbms.components() YIELD name MATCH (node:N) "
    "CALL db.create.setNodeVectorProperty(node, 's', [1.0]) RETURN node",
]


@pytest.fixture
def nodes(cypher):
    cypher("CREATE (:N {id: 'b', s: 1, text: 'cat and dog'}), (:N {id: 'a', s: 2, text: 'cat'})")
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
    cypher("CALL db.awaitIndexes()")


def test_valid_cypher_runs(rank, nodes, subtests):
    for query in [*QUERIES, *SCORED]:
        with subtests.test(query):
            assert rank(query=query, score=None if query in SCORED else "s") == ["a", "b"]


def test_a_write_behind_a_dbms_procedure_is_refused(dg, cypher, nodes, subtests):
    for query in WRITING:
        with subtests.test(query):
            with pytest.raises(InputError, match="query must only read"):
                dg.rank(query=query, score="s", write="list")
            with pytest.raises(Exception, match="query must only read"):
                cypher("CALL divgraph.rank.write('list', {query: $q, score: 's'})", q=query)


def test_many_lists_may_each_have_a_query_that_must_run_by_itself(dg, nodes):
    queries = [f"MATCH (node:N) RETURN node, node.s AS score, {number}" for number in range(25)]
    rankings = dg.rank_many({"query": query, "write": query} for query in queries)
    assert [len(ranking) for ranking in rankings] == [2] * 25
    assert dg.rankings.list() == sorted(queries)


def test_our_statements_name_their_language(dg, nodes, cypher, monkeypatch):
    from divgraph.store.bolt import BoltRunner

    sent, rows = [], BoltRunner.rows
    monkeypatch.setattr(BoltRunner, "rows", lambda *call: sent.append(call[1]) or rows(*call))
    cypher("MATCH (a {id: 'a'}), (b {id: 'b'}) CREATE (a)-[:R]->(b)")
    dg.rank(search="cat", index="words", through="R", write="list")
    dg.rank(label="N", key="id", seeds=["a"], relationship="R", where="node.s > 0")
    dg.rankings.get("list")
    assert len(sent) > 10
    assert all(each.startswith("CYPHER 5 ") != ("node.s > 0" in each) for each in sent)
