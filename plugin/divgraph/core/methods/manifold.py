"""Manifold ranking with stop points (Zhu et al., 2011): a pick stops passing its score on.

With A = D^-½ W D^-½, it adds the largest entry of (I − αA_UU)⁻¹ p_U over the unpicked U.
"""

import numpy as np

from divgraph.core.greedy import Greedy
from divgraph.core.walks import DAMPING, Transitions


def pick(run: Greedy) -> None:
    walk = Transitions(run.graph)
    # A is the walk's Pᵀ seen through D^½, so the walk's solver serves.
    roots = np.sqrt(walk.positive_degrees)
    run.take_each(lambda picked: walk.visits(roots * run.prior, DAMPING, picked) / roots)
