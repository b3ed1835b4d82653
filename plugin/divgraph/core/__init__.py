"""Arrays in, arrays out: the ranking algorithms, with no knowledge of Neo4j."""
