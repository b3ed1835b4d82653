"""Rankings of real networks, loaded as a user would load them."""

import pytest

from benchmarks.harness import peak_bytes
from divgraph_loaders import load

pytestmark = pytest.mark.slow


def test_published_gender_covers_more_citing_papers_than_divrank(dg, cypher, data):
    load(dg.driver, "aan", data / "citations" / "aan", no_author_network=True)

    def citing(**options):
        ranking = dg.rank(label="Paper", relationship="CITES", direction="out", k=50, **options)
        [row] = cypher(
            "MATCH (a)-[:CITES]->(b) WHERE elementId(b) IN $picks RETURN count(DISTINCT a) AS n",
            picks=[pick.element_id for pick in ranking],
        )
        return row["n"]

    assert citing(relevance="divrank") >= citing(method="divrank") + 300


def test_shared_neighbours_take_memory_for_credits_and_not_for_pairs(dg, data):
    load(dg.driver, "movies", data / "movies" / "cast.rated.txt.gz")
    actors = {"label": "Actor", "through": "ACTED_IN"}
    assert dg.rank(**actors).metrics.candidates == 122_406
    # The 7.7 million pairs would take 61 MB as bare indices.
    assert peak_bytes(lambda: dg.rank(**actors)) < 30e6
