"""A default ranking of scored candidates, beside the script that a user would write."""

import numpy as np
from neo4j import RoutingControl
from scipy.sparse import csr_array

import divgraph
from benchmarks.graphs import HEP_PH, load_hep_ph
from benchmarks.harness import print_header, print_row, scratch_server, side_by_side

TOPICS = ["9803315", "9804398", "9407339"]  # The most cited papers.


def users_script(driver, hits, k=10):
    """One row for each relationship, then GenDeR in SciPy."""
    position = {hit["node"]: number for number, hit in enumerate(hits)}
    rows = driver.execute_query(
        """
        MATCH (a)-[:CITES]->(b) WHERE elementId(a) IN $ids AND elementId(b) IN $ids
        RETURN elementId(a), elementId(b)
        """,
        ids=list(position),
        database_="neo4j",
        routing_=RoutingControl.READ,
    ).records
    ends = [position[a] for a, _ in rows], [position[b] for _, b in rows]
    links = csr_array((np.ones(len(rows)), ends), shape=(len(hits), len(hits)))
    similarity = links + links.T
    relevance = np.array([hit["score"] for hit in hits])
    gains = 2 * (similarity @ relevance) * relevance
    picks = []
    for _ in range(k):
        picks.append(best := int(gains.argmax()))
        gains -= 2 * relevance[best] * similarity[[best]].toarray()[0] * relevance
        gains[best] = -np.inf
    return picks, len(rows)


def hits_near(dg, paper, count):
    """The papers nearest to one paper, scored by personalised PageRank."""
    near = dg.rank(**HEP_PH, key="id", seeds=[paper], pool=count, k=count, method="top")
    return [{"node": pick.element_id, "score": pick.score} for pick in near]


def compare(driver):
    dg = divgraph.DivGraph(driver, "neo4j")
    print_header("Candidates", "Relationships", "Script, ms", "divgraph, ms", "Times faster")
    for count in (200, 1_000, 5_000):
        pools = [hits_near(dg, paper, count) for paper in TOPICS]
        relationships = sum(users_script(driver, hits)[1] for hits in pools) // len(pools)
        for _ in range(100_000 // count):  # Until the server has compiled its hot code.
            dg.rank(candidates=pools[0], relationship="CITES")
        script, ours = np.mean(
            [
                side_by_side(
                    lambda hits=hits: users_script(driver, hits),
                    lambda hits=hits: dg.rank(candidates=hits, relationship="CITES"),
                    rounds=max(5, 10_000 // count),
                )
                for hits in pools
            ],
            axis=0,
        )
        times = f"{script * 1e3:,.0f}", f"{ours * 1e3:.1f}", f"{script / ours:.1f}"
        print_row(f"{count:,}", f"{relationships:,}", *times)


if __name__ == "__main__":
    with scratch_server() as connection, connection.driver() as driver:
        load_hep_ph(driver)
        compare(driver)
