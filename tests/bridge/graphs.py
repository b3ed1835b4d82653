"""The graph and the calls that the bridge's tests share."""

import random

NETWORK = {"label": "Paper", "score": "stars", "relationship": "CITES"}
STREAM = "CALL divgraph.rank.stream($config)"


def create_papers(driver, count=80):
    """Papers in clusters of ten, with authors, venues and vectors."""
    draw = random.Random(4)
    papers = [
        {
            "id": f"p{number}",
            "title": f"{draw.choice(['parsing', 'translation'])} study {number}",
            "stars": draw.uniform(1, 5),
            "year": draw.randrange(2000, 2010),
            "venue": f"Venue {number % 4}",
            "vector": [draw.gauss(0, 1) for _ in range(4)],
        }
        for number in range(count)
    ]
    citations = [
        [citing, citing // 10 * 10 + draw.randrange(10) if near else draw.randrange(count)]
        for citing in range(count)
        for near in (True, True, True, False)
    ]
    driver.execute_query(
        """
        UNWIND $papers AS properties
        CREATE (paper:Paper) SET paper = properties
        MERGE (author:Author {id: properties.year})
        CREATE (author)-[:WROTE]->(paper)
        WITH collect(paper) AS papers
        UNWIND $citations AS pair
        WITH papers[pair[0]] AS citing, papers[pair[1]] AS cited, pair
        CREATE (citing)-[:CITES {strength: 1 + pair[0] % 3}]->(cited)
        """,
        papers=papers,
        citations=citations,
    )


def ids(runner, config):
    """The ids of the procedure's picks, from a session or a transaction."""
    return runner.run(f"{STREAM} YIELD node RETURN node.id", config=config).value()
