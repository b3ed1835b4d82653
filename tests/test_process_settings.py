"""Importing and using divgraph changes no setting of the whole process."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from divgraph import Taxem
from divgraph.taxem.margin import MarginProblem

# The libraries come first, since what they do on import is their own affair.
PROGRAM = """
import csv, gc, logging, os, signal, sys, warnings
import matplotlib, neo4j, numba, numpy, pandas, scipy.stats, sklearn.linear_model

def settings():
    loggers = map(logging.getLogger, ["", "neo4j"])
    return {
        "csv": csv.field_size_limit(),
        "environment": dict(os.environ),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "logging": [(each.level, each.propagate, each.handlers[:]) for each in loggers],
        "matplotlib": matplotlib.rcParams["text.parse_math"],
        "numba": numba.config.CACHE_DIR,
        "numpy": (numpy.geterr(), numpy.get_printoptions(), numpy.random.get_state()[1].tolist()),
        "signals": signal.getsignal(signal.SIGINT),
        "sys": (sys.path[:], sys.getrecursionlimit(), sys.excepthook, sys.stdout.encoding),
        "warnings": warnings.filters[:],
    }

before = settings()
import divgraph, divgraph_loaders
from divgraph.local.discovery import find_connection

with find_connection().driver() as driver:
    divgraph_loaders.load(driver, "documents", sys.argv[1])
    assert divgraph.DivGraph(driver).rank(query="MATCH (node:Document) RETURN node, 1 AS score")
divgraph.Taxem().fit([[0, 1], [1, 0]], ["a", "b"])
print(*(name for name, value in settings().items() if value != before[name]))
"""


def test_a_load_a_ranking_and_a_fit_change_none(connection, driver, tmp_path):
    file = tmp_path / "documents.csv"
    file.write_text(f"id,text\n1,{'word ' * 50_000}\n")  # Past the csv module's default limit.
    command = [sys.executable, "-c", PROGRAM, file]
    changed = subprocess.check_output(command, env=os.environ | connection.environment(), text=True)
    assert changed.split() == []


def test_overlapping_fits_give_back_the_threads_of_blas(monkeypatch, request):
    started, may_end = [Event(), Event()], [Event(), Event()]
    objective = MarginProblem.objective

    def held_back(problem, gram):
        fit = len(gram) - 2
        started[fit].set()
        may_end[fit].wait(30)
        return objective(problem, gram)

    monkeypatch.setattr(MarginProblem, "objective", held_back)
    # Not `with`, inside which threadpoolctl would ignore the limits that other threads ask for.
    request.addfinalizer(threadpool_limits(2, "blas").restore_original_limits)
    with ThreadPoolExecutor() as pool:
        before, fits = threadpool_info(), []
        for topics, event in enumerate(started, 2):
            fits.append(pool.submit(Taxem(variant="margin").fit, np.eye(topics), range(topics)))
            assert event.wait(30)
        for fit, event in zip(fits, may_end, strict=True):  # The first to start ends first.
            event.set()
            fit.result()
        assert threadpool_info() == before
