// Read a stored ranking. It is ordinary data, so this needs no plugin.
// `divgraph demo` stores the one named here. To draw it, end with: RETURN ranking, pick, node
MATCH (ranking:DiverseRanking {name: 'diverse 10'})-[pick:RANKED]->(node)
WHERE ranking.checksum IS NOT NULL AND ranking.options STARTS WITH '{"k": '  // Stored by divgraph.
RETURN pick.rank AS rank, coalesce(node.name, node.title) AS name,
       pick.score AS score, pick.covers AS covers
ORDER BY rank;
