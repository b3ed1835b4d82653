"""All Cypher, sent through a runner."""
