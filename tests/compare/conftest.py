import numpy as np
import pytest


@pytest.fixture
def papers(cypher):
    """Sixty papers in four fields, which mostly cite within their field."""
    random = np.random.default_rng(1)
    rows = [
        {
            "id": number,
            "title": f"Paper {number}",
            "stars": 5 + random.random() - number % 4 / 4,
            "field": [f"field {number % 4}", *["survey"] * (number % 7 == 0)],
            "venue": number % 5,
            "vector": (np.eye(4)[number % 4] + random.random(4) / 3).tolist(),
        }
        for number in range(60)
    ]
    chance = np.where(np.subtract.outer(range(60), range(60)) % 4, 0.01, 0.25)
    cypher(
        """
        UNWIND $rows AS row CREATE (paper:Paper) SET paper = row
        WITH collect(paper) AS papers
        UNWIND $links AS link
        WITH papers[link[0]] AS citing, papers[link[1]] AS cited
        CREATE (citing)-[:CITES]->(cited)
        """,
        rows=rows,
        links=np.argwhere(random.random((60, 60)) < chance).tolist(),
    )
