// What each pick stands for: the candidates that are linked to it and to no earlier pick.
// Runs on the films of `divgraph demo`. Here: actors of fantasy films, with their closest co-stars.
MATCH (actor:Actor)-[:ACTED_IN]->(film:Movie)
WHERE 'Fantasy' IN film.genres
WITH actor, count(film) AS films ORDER BY actor.name
WITH collect({node: actor, score: films}) AS candidates
CALL divgraph.rank.stream({candidates: candidates, through: 'ACTED_IN', k: 5, explain: true})
YIELD node, rank, covers, covered
RETURN rank, node.name AS actor, covers, COLLECT {
  UNWIND covered AS other
  RETURN other.name
  ORDER BY COUNT { (node)-[:ACTED_IN]->()<-[:ACTED_IN]-(other) } DESC, other.name LIMIT 3
} AS closest;
