// Compare two stored rankings: each node's rank in both, with null where a list lacks it.
// `divgraph demo` stores the two named here.
WITH 'plain top 10' AS first, 'diverse 10' AS second
MATCH (ranking:DiverseRanking)-[pick:RANKED]->(node)
WHERE ranking.name IN [first, second]
  AND ranking.checksum IS NOT NULL AND ranking.options STARTS WITH '{"k": '  // Stored by divgraph.
WITH node, min(CASE ranking.name WHEN first THEN pick.rank END) AS inFirst,
           min(CASE ranking.name WHEN second THEN pick.rank END) AS inSecond
RETURN coalesce(node.name, node.title) AS name, inFirst, inSecond
ORDER BY inFirst, inSecond;
