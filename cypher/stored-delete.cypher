// Delete stored rankings: here, those that rank-per-user.cypher wrote. Their nodes stay.
MATCH (ranking:DiverseRanking) WHERE ranking.name STARTS WITH 'recipe: '
  AND ranking.checksum IS NOT NULL AND ranking.options STARTS WITH '{"k": '  // Stored by divgraph.
WITH collect(ranking.name) AS names
UNWIND names AS each
CALL divgraph.rank.drop(each) YIELD name, dropped
RETURN name, dropped;
