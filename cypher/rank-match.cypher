// Diversify any MATCH: collect its nodes with a score each. Runs on the films of `divgraph demo`.
// Here: the actors of fantasy films, scored by how many they are in, and alike if they share films.
MATCH (actor:Actor)-[:ACTED_IN]->(film:Movie)
WHERE 'Fantasy' IN film.genres
WITH actor, count(film) AS films ORDER BY actor.name // Ties go to the earlier candidate.
WITH collect({node: actor, score: films}) AS candidates
CALL divgraph.rank.stream({candidates: candidates, through: 'ACTED_IN', k: 10})
YIELD node, rank, score
RETURN rank, node.name AS actor, toInteger(score) AS films;
