// Store a list for each user. Runs on the films of `divgraph demo`, with the three busiest actors
// as the users: each gets films near their own, but none that they are in.
// The lists are named "recipe: for …"; stored-delete.cypher removes them.
// For thousands of users, put the call in `CALL (user) { … } IN TRANSACTIONS`.
MATCH (user:Actor)-[:ACTED_IN]->(film:Movie)
WITH user, collect(film) AS own ORDER BY size(own) DESC, user.name LIMIT 3
CALL divgraph.rank.write('recipe: for ' + user.name, {
  seeds: [user], label: 'Movie', through: 'ACTED_IN', exclude: own, k: 5, owner: user
})
YIELD name
RETURN user.name AS user, COLLECT {
  MATCH (:DiverseRanking {name: name})-[pick:RANKED]->(film)
  RETURN film.title ORDER BY pick.rank
} AS films;
