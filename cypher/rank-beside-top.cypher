// The plain top k beside the diverse list. Runs on the films of `divgraph demo`.
// Here: actors by their number of musicals, alike if they share films. Try a diversity from 0 to 1.
MATCH (actor:Actor)-[:ACTED_IN]->(film:Movie)
WHERE 'Musical' IN film.genres
WITH actor, count(film) AS films ORDER BY actor.name
WITH {candidates: collect({node: actor, score: films}), through: 'ACTED_IN', k: 10} AS config
CALL divgraph.rank.stream(config {.*, method: 'top'}) YIELD node
WITH config, collect(node) AS top
CALL divgraph.rank.stream(config {.*, diversity: 0.5}) YIELD node, rank
RETURN rank, top[rank - 1].name AS plain, node.name AS diverse;
