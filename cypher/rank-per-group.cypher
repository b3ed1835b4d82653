// A list for each group: the procedure runs once a row. Runs on the films of `divgraph demo`.
// Here: three actors for each genre, out of its 200 busiest.
// For one list with a cap on each group instead, give {group: 'property', maxPerGroup: 2}.
MATCH (actor:Actor)-[:ACTED_IN]->(film:Movie)
UNWIND film.genres AS genre
WITH genre, actor, count(film) AS films ORDER BY films DESC, actor.name
WITH genre, collect({node: actor, score: films})[..200] AS candidates
CALL divgraph.rank.stream({candidates: candidates, through: 'ACTED_IN', k: 3})
YIELD node, rank
WITH genre, node ORDER BY genre, rank
RETURN genre, collect(node.name) AS actors;
