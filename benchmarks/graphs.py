"""The graphs that the ranking benchmarks run on."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import DATA
from divgraph_loaders import load

HEP_PH = {"label": "Paper", "relationship": "CITES"}
POWER_LAW = {"label": "Node", "relationship": "LINKS_TO"}


def load_hep_ph(driver):
    load(driver, "edges", DATA / "citations" / "cit-HepPh.txt.gz", label="Paper", type="CITES")


def power_law_edges(nodes=1_000_000, relationships=10_000_000):
    """Chung and Lu's model: degrees fall with exponent 2.5, both in and out, in random order."""
    random = np.random.default_rng(0)
    weights = random.permutation(np.arange(1, nodes + 1) ** (-1 / 1.5))
    ends = random.choice(nodes, (relationships + relationships // 20, 2), p=weights / weights.sum())
    return pd.DataFrame(ends[ends[:, 0] != ends[:, 1]]).drop_duplicates()[:relationships].to_numpy()


def load_power_law(driver, edges):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        pd.DataFrame(edges).to_csv(path, sep="\t", header=False, index=False)
        load(driver, "edges", path, label="Node", type="LINKS_TO")
