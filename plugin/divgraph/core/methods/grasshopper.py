"""GRASSHOPPER (Zhu, Goldberg, Van Gael and Andrzejewski, 2007): picks absorb the walk.

With H = λP + (1 − λ) 1pᵀ, the first pick has the highest PageRank. From then on, with Q = H
restricted to the unpicked, it is the largest entry of (I − Q)⁻ᵀ 1: the most visited.
"""

import numpy as np

from divgraph.core.arrays import Floats, Mask
from divgraph.core.inputs import Inputs
from divgraph.core.method import FromScratch, Method
from divgraph.core.walks import DAMPING, Transitions, distribution


def start(inputs: Inputs, *, direction: str = "both") -> Method:
    walk, prior = Transitions(inputs.graph, direction), inputs.prior
    restarting = np.where(walk.degrees > 0, 1 - DAMPING, 1.0)

    def visits(picked: Mask) -> Floats:
        # Q is sparse but for its restarts, which the Sherman-Morrison formula adds afterwards.
        after_restart = walk.visits(prior, DAMPING, picked)
        absorbed = (prior + DAMPING * walk.push(after_restart))[picked].sum()
        if absorbed < 1e-200:  # No pick is in reach, so the walk goes on for ever: PageRank.
            return distribution(after_restart, inputs.size)
        before_restart = walk.visits(np.ones(inputs.size), DAMPING, picked)
        restarts = (restarting * before_restart).sum() / absorbed
        total: Floats = before_restart + restarts * after_restart
        return total

    return FromScratch(inputs, visits)
