"""Maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from divgraph.core.greedy import Greedy


def pick(run: Greedy, *, diversity: float = 0.5) -> None:
    merit = (1 - diversity) * run.scores / (np.abs(run.scores).max() or 1)
    gains = merit.copy()
    for position in run.picks(gains):
        column = run.similarity.column(position)
        np.minimum(gains, merit - diversity * column / (np.abs(column).max() or 1), out=gains)
