"""Loading cit-HepPh beside the usual script, and the memory that larger inputs take."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import psutil

from benchmarks.harness import DATA, print_header, print_row, scratch_server, side_by_side
from divgraph_loaders import load

CITATIONS = DATA / "citations" / "cit-HepPh.txt.gz"
BATCH = 10_000

# Each load gets a label of its own, so that none finds its nodes there already.
labels = (f"Paper{number}" for number in count())


def pairs():
    with gzip.open(CITATIONS, "rt") as lines:
        return [line.split() for line in lines if not line.startswith("#")]


def usual_script(driver):
    label = next(labels)
    rows = [{"citing": citing, "cited": cited} for citing, cited in pairs()]
    driver.execute_query(f"CREATE CONSTRAINT FOR (paper:{label}) REQUIRE paper.id IS UNIQUE")
    statement = f"""
        UNWIND $rows AS row
        MERGE (citing:{label} {{id: row.citing}}) MERGE (cited:{label} {{id: row.cited}})
        MERGE (citing)-[:CITES]->(cited)"""
    for start in range(0, len(rows), BATCH):
        driver.execute_query(statement, rows=rows[start : start + BATCH])
    check(driver, label, len(rows))


def loader(driver):
    label = next(labels)
    summary = load(driver, "edges", CITATIONS, label=label, type="CITES")
    check(driver, label, summary.relationships["CITES"])


def check(driver, label, expected):
    [[stored]] = driver.execute_query(f"MATCH (:{label})-[r]->() RETURN count(r)").records
    assert stored == expected, (stored, expected)


def command(connection, path, label):
    """The seconds and the peak megabytes of `divgraph load edges`."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "divgraph", "load", "edges", path, "--label", label],
        env=os.environ | connection.environment(),
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    return time.perf_counter() - start, peak / 1e6


def main():
    with scratch_server() as connection, connection.driver() as driver:
        usual, ours = side_by_side(
            lambda: usual_script(driver), lambda: loader(driver), rounds=3, warm_up=1
        )
        print_header("Input", "`UNWIND … MERGE`, s", "divgraph, s", "Ratio")
        print_row("cit-HepPh", f"{usual:.1f}", f"{ours:.1f}", f"{usual / ours:.1f}")

        print_header("Copies of cit-HepPh", "Relationships", "Seconds", "Peak memory, MB")
        edges = pairs()
        for copies in 1, 10:
            with tempfile.TemporaryDirectory() as folder:
                path, label = Path(folder) / "edges.txt", next(labels)
                with path.open("w") as file:
                    file.writelines(f"{n}-{a}\t{n}-{b}\n" for n in range(copies) for a, b in edges)
                seconds, peak = command(connection, path, label)
            check(driver, label, total := copies * len(edges))
            print_row(copies, f"{total:,}", f"{seconds:.1f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
