"""What all benchmarks share: the data, a scratch server, side-by-side timing and the report."""

import os
import statistics
import tempfile
import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

DATA = Path(os.environ.get("DIVGRAPH_DATA", Path(__file__).parents[2] / "shared" / "data"))


@contextmanager
def scratch_server(**settings):
    """A connection to a new local server, which is deleted afterwards."""
    from divgraph.local.server import LocalServer

    with tempfile.TemporaryDirectory() as home:
        server = LocalServer(Path(home), **settings)
        try:
            yield server.start()
        finally:
            server.stop()


def side_by_side(*contenders, rounds=15, warm_up=3):
    """The median seconds of each function. They take turns, so that noise hits all alike."""
    seconds = [[] for _ in contenders]
    for _ in range(warm_up + rounds):
        for contender, taken in zip(contenders, seconds, strict=True):
            start = time.perf_counter()
            contender()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[warm_up:]) for taken in seconds]


def peak_bytes(work):
    """The most memory that Python and NumPy hold for the work at one time."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*columns):
    """Start a Markdown table, ready for the docs."""
    print()
    print_row(*columns)
    print("|" + "---|" * len(columns))
