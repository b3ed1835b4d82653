"""Whole networks, snapshots and seeds, beside Graph Data Science on the same server."""

import time

import numpy as np
from scipy.sparse import csr_array

import divgraph
from benchmarks.gds import gds_server
from benchmarks.graphs import HEP_PH, POWER_LAW, load_hep_ph, load_power_law, power_law_edges
from benchmarks.harness import peak_bytes, print_header, print_row, side_by_side

K = 50
SEEDS = 20


class GraphDataScience:
    def __init__(self, driver, label, relationship):
        self.run = lambda query, **values: driver.execute_query(query, values, database_="neo4j")
        self.label, self.relationship = label, relationship

    def project(self):
        self.run("CALL gds.graph.drop('g', false) YIELD graphName RETURN graphName")
        self.run(
            "CALL gds.graph.project('g', $label, $types, {readConcurrency: 2})",
            label=self.label,
            types={self.relationship: {"orientation": "UNDIRECTED"}},
        )

    def pagerank(self, seeds=()):
        self.run(
            f"""
            OPTIONAL MATCH (seed:{self.label}) WHERE seed.id IN $seeds WITH collect(seed) AS seeds
            CALL gds.pageRank.stream('g', {{concurrency: 2, sourceNodes: seeds}})
            YIELD nodeId, score WITH nodeId, score ORDER BY score DESC LIMIT {K}
            RETURN gds.util.asNode(nodeId).id, score
            """,
            seeds=list(seeds),
        )


def report(work, peer, theirs, ours):
    print_row(work, peer, f"{theirs * 1e3:,.0f}", f"{ours * 1e3:,.0f}", f"{theirs / ours:.1f}")


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def whole(dg, gds, name, network, rounds):
    timed = side_by_side(
        lambda: (gds.project(), gds.pagerank()),
        lambda: dg.rank(**network, k=K),
        rounds=rounds,
        warm_up=rounds // 3,
    )
    report(f"{name}, from the database", "Projection and PageRank", *timed)
    firsts = []
    for _ in range(rounds):
        snapshot = dg.snapshot(**network, key="id")
        firsts.append((seconds(gds.pagerank), seconds(lambda s=snapshot: s.rank(k=K))))
    report(f"{name}, a snapshot's first call", "PageRank", *np.median(firsts, axis=0))


def exact_top_100(links, seed):
    shares = 1 / np.maximum(links.sum(axis=1), 1)
    scores = np.zeros(links.shape[0])
    for _ in range(60):
        scores = 0.85 * (links @ (scores * shares))
        scores[seed] += 0.15
    scores[seed] = 0
    return [str(node) for node in np.argsort(-scores)[:100]]


def near_seeds(dg, gds, edges):
    directed = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(edges.max() + 1,) * 2)
    links = directed + directed.T
    timed, recalls = [], []
    for seed in np.random.default_rng(1).choice(np.unique(edges), SEEDS, replace=False):
        near = {**POWER_LAW, "key": "id", "seeds": [str(seed)]}
        pool = [pick.properties["id"] for pick in dg.rank(**near, method="top", k=500)]
        exact = exact_top_100(links, seed)
        recalls.append((len({*pool[:10]} & {*exact[:10]}), len({*pool} & {*exact})))
        timed.append(
            side_by_side(
                lambda near=near: gds.pagerank(near["seeds"]),
                lambda near=near: dg.rank(**near, k=K),
                rounds=1,
                warm_up=0,
            )
        )
    report("Power law, one seed", "Personalised PageRank", *np.mean(timed, axis=0))
    (ten, hundred), least = np.mean(recalls, axis=0), np.min(recalls, axis=0)
    print(
        f"\nOver {SEEDS} random seeds, the top 10 holds {ten:.1f} of the exact ten ({least[0]} at "
        f"the least), and the pool {hundred:.0f} of the exact top 100 ({least[1]} at the least)."
    )


def compare(driver, edges):
    dg = divgraph.DivGraph(driver, "neo4j")
    print_header("Work", "Peer: GDS", "GDS, ms", "divgraph, ms", "Times faster")
    whole(dg, GraphDataScience(driver, **HEP_PH), "cit-HepPh", HEP_PH, rounds=21)
    gds = GraphDataScience(driver, **POWER_LAW)
    whole(dg, gds, "Power law", POWER_LAW, rounds=3)
    near_seeds(dg, gds, edges)
    peak = peak_bytes(lambda: dg.rank(**POWER_LAW, k=K))
    print(f"Ranking the power-law network peaks at {peak / len(edges):.0f} bytes a relationship.")


if __name__ == "__main__":
    with (
        gds_server({"server.memory.pagecache.size": "2g"}) as connection,
        connection.driver() as driver,
    ):
        edges = power_law_edges()
        load_hep_ph(driver)
        load_power_law(driver, edges)
        compare(driver, edges)
