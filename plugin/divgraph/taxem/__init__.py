"""Arrays in, arrays out: labelling with a taxonomy's topics, with no knowledge of Neo4j."""
