"""Topics through Neo4j: python -m benchmarks.topics [links] [operations] [cluster]"""

import os
import subprocess
import sys
from functools import partial

import numpy as np

import divgraph_loaders
from benchmarks.harness import DATA, print_header, print_row, scratch_server, side_by_side
from divgraph import DivGraph

COPIES = 8  # Of medline_mesh, which makes about 100,000 documents to label.
EXAMPLES = 8000


def load(dg, name):
    with dg.driver.session() as session:
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    folder = DATA / "topics" / name
    divgraph_loaders.load(dg.driver, "taxonomy", folder / "taxonomy.csv")
    divgraph_loaders.load(dg.driver, "documents", folder / "documents.jsonl.gz")
    return folder


def add_unlabelled_copies(dg, copies):
    with dg.driver.session() as session:
        session.run(
            """
            MATCH (original:Document)-[:HAS_TOPIC]->() UNWIND range(1, $copies) AS copy
            CALL (original, copy) {
                CREATE (:Document {id: original.id + '/' + copy, text: original.text})
            } IN TRANSACTIONS
            """,
            copies=copies,
        ).consume()


def links(dg, connection):
    folder = load(dg, "cora_titles")
    edges = {"label": "Document", "type": "CITES", "merge": True}
    divgraph_loaders.load(dg.driver, "edges", folder / "citations.csv.gz", **edges)
    ids = dg.driver.execute_query("MATCH (node:Document) RETURN node.id ORDER BY node.id").records
    print_header("cora_titles", "Loss", "Accuracy")
    for name, options in (("Titles", {}), ("Titles and citations", {"relationship": "CITES"})):
        dg.topics.fit(name, **options)
        scores = []
        for seed in range(3):
            test = np.random.default_rng(seed).permutation([id for (id,) in ids])[EXAMPLES:]
            found = dg.topics.evaluate(
                name, where="node.id IN $ids", parameters={"ids": test.tolist()}
            )
            scores.append((found.loss, found.accuracy))
        loss, accuracy = np.mean(scores, axis=0)
        print_row(name, f"{loss:.3f}", f"{accuracy:.1%}")


def operations(dg, connection):
    def time_each(title, verb, flags=(), rounds=1, **options):
        call = f"CALL divgraph.topics.{verb}('m', $config)"
        command = [sys.executable, "-m", "divgraph", "topics", verb, "m", *flags]
        environment = os.environ | connection.environment()
        seconds = side_by_side(
            partial(getattr(dg.topics, verb), "m", **options),
            partial(dg.driver.execute_query, call, config=options),
            partial(subprocess.run, command, env=environment, check=True, capture_output=True),
            rounds=rounds,
            warm_up=int(rounds > 1),
        )
        print_row(
            title, *(f"{each:.2f} s" if each > 0.1 else f"{each * 1e3:.0f} ms" for each in seconds)
        )

    print_header("Operation", "Python", "Cypher", "Command line")
    for corpus, copies, rounds in (("cora_titles", 0, 3), ("medline_mesh", COPIES - 1, 1)):
        load(dg, corpus)
        time_each(f"{corpus}: `fit`", "fit", rounds=rounds)
        time_each(f"{corpus}: `evaluate`", "evaluate", rounds=rounds)
        records = dg.driver.execute_query(
            "MATCH (node:Document) RETURN node.text LIMIT 500"
        ).records
        for texts in ([records[0][0]], [text for (text,) in records]):
            flags = [f"--texts={text}" for text in texts]
            time_each(f"{corpus}: `predict` {len(texts)}", "predict", flags, 3, texts=texts)
        add_unlabelled_copies(dg, copies)
        count = dg.topics.write("m", relabel=True).labelled
        time_each(f"{corpus}: `write` {count:,}", "write", ["--relabel"], rounds, relabel=True)


def cluster(dg, connection):
    from distributed import Client, LocalCluster

    load(dg, "medline_mesh")
    dg.topics.fit("m")
    add_unlabelled_copies(dg, COPIES - 1)
    count = dg.topics.write("m", relabel=True).labelled
    print_header(f"`write`, {count:,} abstracts", "Documents a second")

    def report(title, client):
        write = partial(dg.topics.write, "m", relabel=True, client=client)
        [seconds] = side_by_side(write, rounds=1, warm_up=int(client is not None))
        print_row(title, f"{count / seconds:,.0f}")

    report("In this process", None)
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    for workers in (1, 2):
        local = LocalCluster(n_workers=workers, env=connection.environment(), **settings)
        with local, Client(local) as client:
            report(f"Dask, {workers} worker{'s' * (workers > 1)}", client)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (links, operations, cluster)}
    with scratch_server() as server, server.driver() as driver:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](DivGraph(driver), server)
