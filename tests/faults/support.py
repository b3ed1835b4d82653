"""A graph, and processes that work on it."""

import os
import subprocess
import sys
import time

RING = {"label": "N", "score": "score", "relationship": "R"}
RING_FLAGS = [f"--{name}={value}" for name, value in RING.items()]


def create_ring(driver, size):
    driver.execute_query(
        """
        UNWIND range(0, $size - 1) AS i
        CREATE (n:N {id: i, score: 1.0 + i, vector: [1.0, i % 7, i % 11]})
        WITH collect(n) AS nodes UNWIND range(0, $size - 1) AS i
        WITH nodes[i] AS a, nodes[i - 1] AS b CREATE (a)-[:R {weight: 1}]->(b)
        """,
        size=size,
    )


def python(variables, *arguments):
    """Start Python with these NEO4J_* variables and no others."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=inherited | {"PYTHONUTF8": "1", "COLUMNS": "200"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def command(variables, *arguments):
    return python(variables, "-m", "divgraph", *arguments)


def only_message(process):
    """The one line with which a command failed."""
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, output) == (1, ""), errors
    [message] = errors.splitlines()
    assert message.startswith("Error: ")
    return message


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
