// The newest stored rankings, with their owners and how they compare with the plain top k.
MATCH (ranking:DiverseRanking)
WHERE ranking.checksum IS NOT NULL AND ranking.options STARTS WITH '{"k": '  // Stored by divgraph.
WITH ranking ORDER BY ranking.createdAt DESC, ranking.name LIMIT 50
OPTIONAL MATCH (ranking)-[:RANKED_FOR]->(owner)
RETURN ranking.name AS name, coalesce(owner.name, owner.id) AS owner,
       COUNT { (ranking)-[:RANKED]->() } AS picks,
       round(ranking.score_kept, 2) AS scoreKept,
       round(ranking.density, 2) AS density, round(ranking.top_density, 2) AS topDensity
ORDER BY ranking.createdAt DESC, name;
