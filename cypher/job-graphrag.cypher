// GraphRAG: fill a prompt with one tenant's chunks, spread over entities and documents.
// This makes its own :SampleChunk, :SampleDocument and :SampleEntity nodes, and removes them.
// Browser shows rows only for a statement that runs by itself, so there run one step at a time.

// 1. Chunks, each with its document, the entity that it mentions and how far it is from the
// question. Both tenants get a copy, and those of tenant-b match the question better.
UNWIND [
  ['outage report', 'database', 0.10, 'The database ran out of connections'],
  ['outage report', 'database', 0.12, 'No database connection was free'],
  ['outage report', 'database', 0.14, 'Connections to the database timed out'],
  ['chat log',      'database', 0.16, 'The database pool is full again'],
  ['release notes', 'retries',  0.25, 'Failed requests are now retried at once'],
  ['release notes', 'retries',  0.28, 'Retries no longer back off'],
  ['runbook',       'alerts',   0.35, 'Alerts are muted during a release'],
  ['handbook',      'holidays', 1.40, 'Book holidays a month ahead']
] AS row
UNWIND [{name: 'tenant-a', far: 0.3}, {name: 'tenant-b', far: 0.0}] AS tenant
MERGE (document:SampleDocument {tenant: tenant.name, name: row[0]})
MERGE (entity:SampleEntity {tenant: tenant.name, name: row[1]})
MERGE (chunk:SampleChunk {tenant: tenant.name, text: row[3]})
SET chunk.source = row[0], chunk.embedding = [cos(row[2] + tenant.far), sin(row[2] + tenant.far)]
MERGE (chunk)-[:PART_OF]->(document)
MERGE (chunk)-[:MENTIONS]->(entity);

CREATE VECTOR INDEX sample_chunks IF NOT EXISTS FOR (chunk:SampleChunk) ON chunk.embedding
OPTIONS {indexConfig: {`vector.dimensions`: 2, `vector.similarity_function`: 'cosine'}};

CALL db.awaitIndex('sample_chunks');

// 2. Retrieve for the embedding of "Why did the site go down?". The search goes on until the pool
// is full of this tenant's chunks, however many of another's match better. Chunks are alike if
// they share an entity or a document. The plain top 3 is the outage report three times.
CALL divgraph.rank.stream({
  vector: [1.0, 0.0], index: 'sample_chunks', pool: 7, k: 3,
  where: 'node.tenant = $tenant', parameters: {tenant: 'tenant-a'},
  through: ['MENTIONS', 'PART_OF'], group: 'source', maxPerGroup: 2
})
YIELD node, rank
RETURN rank, node.tenant AS tenant, node.source AS document,
       [(node)-[:MENTIONS]->(entity) | entity.name] AS entities, node.text AS text;

// 3. Remove the sample.
DROP INDEX sample_chunks IF EXISTS;

MATCH (node:SampleChunk|SampleDocument|SampleEntity) DETACH DELETE node;
