"""Loads films, papers, edge lists, taxonomies and documents into Neo4j, ready to rank."""

from divgraph_loaders.loading import Summary, is_loaded, load
from divgraph_loaders.reading import read

__all__ = ["Summary", "is_loaded", "load", "read"]
