"""The Cypher of topics: taxonomies, documents, models and their labels."""

from divgraph.store.topics.labels import topics_of

__all__ = ["topics_of"]
