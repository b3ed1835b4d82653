// GraphRAG: retrieve all the passages that a question needs, from one tenant's alone.
// This makes its own :SampleChunk and :SampleEntity nodes, and removes them.
// Browser shows rows only for a statement that runs by itself, so there run one step at a time.

// 1. Passages, and the entities that they mention. Two tenants have a copy of each.
UNWIND [
  ['Spirited Away is a film of 2001 by the director Hayao Miyazaki.', ['Spirited Away', 'Miyazaki']],
  ['Spirited Away is a film of 2001, by the director Hayao Miyazaki', ['Spirited Away', 'Miyazaki']],
  ['Hayao Miyazaki was born in Tokyo in January 1941, as the second of four sons.', ['Miyazaki', 'Tokyo']],
  ['The director Jean-Pierre Jeunet was born in Roanne.', ['Jeunet', 'Roanne']],
  ['The director of Cléo from 5 to 7 was born in Ixelles.', ['Cléo from 5 to 7', 'Ixelles']],
  ['Tokyo became the capital in 1868.', ['Tokyo']]
] AS row
UNWIND ['tenant-a', 'tenant-b'] AS tenant
MERGE (chunk:SampleChunk {tenant: tenant, text: row[0]})
FOREACH (name IN row[1] |
  MERGE (entity:SampleEntity {name: name})
  MERGE (chunk)-[:MENTIONS]->(entity));

CREATE FULLTEXT INDEX sample_chunks IF NOT EXISTS FOR (chunk:SampleChunk) ON EACH [chunk.text];

CALL db.awaitIndex('sample_chunks');

// 2. The answer takes two passages: who directed the film, and where he was born. The plain top 2
// is the first of them twice. `evidence` drops the copy, and follows the link through Miyazaki.
// With a vector index too, add `vector` and give both names as `index`.
UNWIND ['top', 'evidence'] AS method
CALL divgraph.rank.stream({
  search: 'Where was the director of Spirited Away born?', index: 'sample_chunks',
  through: 'MENTIONS', method: method, k: 2, explain: true,
  where: 'node.tenant = $tenant', parameters: {tenant: 'tenant-a'}
})
YIELD node, rank, via
RETURN method, rank, node.tenant AS tenant, node.text AS text, via.text AS via;

// 3. Remove the sample.
DROP INDEX sample_chunks IF EXISTS;

MATCH (node:SampleChunk|SampleEntity) DETACH DELETE node;
