import pytest

from divgraph.store.query_text import as_subquery


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (order:N) RETURN order AS node, order.limit, 1, true ORDER BY order.id LIMIT 5",
        "MATCH (node:N) RETURN DISTINCT node, 'a, b' + node.id, [x IN [1, 2] | x], node {.id}",
        "MATCH (node:N) RETURN node, node.id UNION MATCH (node:M) RETURN node, node.id",
        "MATCH (node:N) CALL (node) { RETURN 1 AS one } RETURN *, one + 1 ;;",
        "/* RETURN 1, */ MATCH (node:N) // RETURN 2;\n return node, '//' AS `a, b`, node.`x y`",
        "cypher runtime=slotted MATCH (node:N) WITH node, 1 AS skip RETURN node, skip, -skip",
        "MATCH (node:N) RETURN node, COUNT { MATCH (n) RETURN n }, CASE WHEN true THEN 1 END",
        "CALL db.index.fulltext.queryNodes('words', 'a') YIELD node, score",
    ],
)
def test_any_query_can_be_a_subquery(cypher, query):
    cypher("CREATE (:N {id: 'a1', text: 'a'}), (:N {id: 'a2', text: 'a'})")
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
    cypher("CALL db.awaitIndexes()")
    prefix, body = as_subquery(query)
    rows = cypher(f"{prefix} CALL () {{ {body} }} RETURN node.id AS id ORDER BY id")
    assert [row["id"] for row in rows] == ["a1", "a2"]
