"""Topics in a database: the operations that Python, Cypher and the CLI share."""
