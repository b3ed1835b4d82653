// The constraints that divgraph needs, all on its own labels. Safe to run again.
// The Python client and the local server apply this file themselves.
CREATE CONSTRAINT divgraph_ranking_name IF NOT EXISTS
FOR (ranking:DiverseRanking) REQUIRE ranking.name IS UNIQUE;

CREATE CONSTRAINT divgraph_model_name IF NOT EXISTS
FOR (model:TopicModel) REQUIRE model.name IS UNIQUE;

CREATE CONSTRAINT divgraph_embedding_name IF NOT EXISTS
FOR (embedding:DivGraphEmbedding) REQUIRE embedding.name IS UNIQUE;
