"""Manifold ranking with stop points (Zhu et al., 2011): a pick stops passing its score on.

With A = D^-½ W D^-½, it adds the largest entry of (I − αA_UU)⁻¹ p_U over the unpicked U.
"""

import numpy as np

from divgraph.core.inputs import Inputs
from divgraph.core.method import FromScratch, Method
from divgraph.core.walks import DAMPING, Transitions


def start(inputs: Inputs) -> Method:
    walk = Transitions(inputs.graph)
    # A is the walk's Pᵀ seen through D^½, so the walk's solver serves.
    roots = np.sqrt(walk.positive_degrees)
    return FromScratch(
        inputs, lambda picked: walk.visits(roots * inputs.prior, DAMPING, picked) / roots
    )
