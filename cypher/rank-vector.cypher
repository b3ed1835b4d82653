// Diversify a vector search. This makes its own :SampleNote nodes and index, and removes them.
// Browser shows rows only for a statement that runs by itself, so there run one step at a time.

// 1. Notes with embeddings. The first three say the same thing.
UNWIND [
  ['Reset your password from the login page', [0.80, 0.60, 0.00, 0.00]],
  ['The login page can reset a password',     [0.79, 0.61, 0.02, 0.00]],
  ['Forgot your password? Reset it',          [0.78, 0.62, 0.00, 0.02]],
  ['Accounts lock after five wrong tries',    [0.75, 0.00, 0.66, 0.00]],
  ['Use a recovery code if you lose a phone', [0.70, 0.00, 0.00, 0.71]],
  ['Invoices go out each month',              [-0.60, 0.50, 0.50, 0.40]]
] AS row
MERGE (note:SampleNote {text: row[0]})
SET note.embedding = row[1];

CREATE VECTOR INDEX sample_notes IF NOT EXISTS FOR (note:SampleNote) ON note.embedding
OPTIONS {indexConfig: {`vector.dimensions`: 4, `vector.similarity_function`: 'cosine'}};

CALL db.awaitIndex('sample_notes');

// 2. The search, for the embedding of "I cannot log in". The plain top 3 is the three copies.
CALL divgraph.rank.stream({
  vector: [1.0, 0.0, 0.0, 0.0], index: 'sample_notes', embedding: 'embedding', pool: 5, k: 3
})
YIELD node, rank, score
RETURN rank, node.text AS note, round(score, 2) AS score;

// 3. Remove the sample.
DROP INDEX sample_notes IF EXISTS;

MATCH (note:SampleNote) DETACH DELETE note;
