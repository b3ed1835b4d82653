"""Each source of candidates through Python, Cypher and the command line; memory; many lists."""

import json
import os
import subprocess
import sys
import time

import numpy as np
from distributed import Client, LocalCluster

import divgraph
from benchmarks.graphs import HEP_PH, load_hep_ph
from benchmarks.harness import (
    DATA,
    peak_bytes,
    print_header,
    print_row,
    scratch_server,
    side_by_side,
)
from divgraph_loaders import load

VECTORS = np.random.default_rng(0).normal(size=(5_000, 384))
CITES = {"relationship": "CITES"}
JOBS = {
    "`label`: 34,546 papers": HEP_PH,
    "`label`, `through`: 122,406 actors": {"label": "Actor", "through": "ACTED_IN"},
    "`query`: 1,000 papers": {
        "query": "MATCH (node:Paper) WHERE node.id >= '99' RETURN node, 1 AS score LIMIT 1000",
        **CITES,
    },
    "`search`, `through`": {"search": "the", "index": "movie_text", "through": "ACTED_IN"},
    "`vector`": {"vector": VECTORS[0].tolist(), "index": "vectors", **CITES},
    "`vector`, `embedding`": {"vector": VECTORS[0].tolist(), "index": "vectors", "embedding": "v"},
    "`seeds`": {**HEP_PH, "key": "id", "seeds": ["9803315"]},
    "`seeds`, next to a hub of 200,000": {"label": "Star", "key": "id", "seeds": [1], **CITES},
}


def load_all(driver):
    load_hep_ph(driver)
    load(driver, "movies", DATA / "movies" / "cast.rated.txt.gz")
    driver.execute_query(
        """
        MATCH (paper:Paper) WITH collect(paper) AS papers
        UNWIND range(0, size($vectors) - 1) AS i WITH papers[i] AS paper, i
        SET paper.v = $vectors[i]
        """,
        vectors=VECTORS.tolist(),
    )
    for statement in (
        "CREATE (hub:Star) WITH hub UNWIND range(1, 200000) AS id "
        "CREATE (:Star {id: id})<-[:CITES]-(hub)",
        "CREATE INDEX FOR (star:Star) ON star.id",
        "CREATE VECTOR INDEX vectors FOR (paper:Paper) ON paper.v",
        "CALL db.awaitIndexes()",
    ):
        driver.execute_query(statement)


def by_interface(connection, dg):
    print_header("Milliseconds", "Python", "Cypher", "Command line")
    for name, options in JOBS.items():
        flags = [
            f"--{option}={value if isinstance(value, str) else json.dumps(value)}"
            for option, value in options.items()
        ]
        calls = side_by_side(
            lambda options=options: dg.rank(**options),
            lambda options=options: dg.driver.execute_query(
                "CALL divgraph.rank.stream($options) YIELD rank RETURN rank", options=options
            ),
            rounds=9,
            warm_up=9,
        )
        command = side_by_side(
            lambda flags=flags: subprocess.run(
                [sys.executable, "-m", "divgraph", "rank", *flags],
                env=os.environ | connection.environment(),
                capture_output=True,
                check=True,
            ),
            rounds=1,
            warm_up=0,
        )
        print_row(name, *(f"{seconds * 1e3:,.0f}" for seconds in calls + command))


def many_lists(connection, dg, count=600):
    ids = dg.driver.execute_query(f"MATCH (p:Paper) RETURN p.id LIMIT {count}").records
    requests = [{"seeds": [id], "write": f"near {id}", "owner": id} for (id,) in ids]

    def report(where, client=None):
        dg.rank_many(requests[:60], client, **HEP_PH, key="id")
        start = time.perf_counter()
        dg.rank_many(requests, client, **HEP_PH, key="id")
        print_row(where, f"{count / (time.perf_counter() - start):.0f}")

    print_header("`rank_many` on", "Stored lists a second")
    report("Threads")
    for workers in (1, 2):
        shape = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
        with (
            LocalCluster(**shape, env=connection.environment()) as cluster,
            Client(cluster) as client,
        ):
            report(f"{workers} Dask worker{'s' * (workers > 1)}", client)


if __name__ == "__main__":
    with scratch_server() as connection, connection.driver() as driver:
        load_all(driver)
        dg = divgraph.DivGraph(driver, "neo4j")
        by_interface(connection, dg)
        peak = peak_bytes(lambda: dg.rank(label="Actor", through="ACTED_IN"))
        print(f"\nRanking the actors, with 217,603 credits, peaks at {peak / 1e6:.0f} MB.")
        many_lists(connection, dg)
