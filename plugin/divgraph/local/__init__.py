"""A private Neo4j server that needs nothing but pip."""
