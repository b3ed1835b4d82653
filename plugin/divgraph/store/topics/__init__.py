"""The Cypher of topics: taxonomies, documents, models and their labels."""
