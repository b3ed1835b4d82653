"""Standardising features for a fit, and mapping the fitted weights back to the given features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import Floats, Integers, Matrix

CONSTANT = 0.3  # The feature that stands for the intercept, beside rows of length 1.
MIN_DENSE_SHARE = 0.25  # Input with fewer non-zero values is treated as sparse.
MAX_DENSE_FEATURES = 4096  # Wider input is treated as sparse, which needs no covariance matrix.


class Scaling(NamedTuple):
    """The standardised features are (x[used] − centre) × scale, followed by CONSTANT."""

    width: int
    used: Integers
    centre: Floats
    scale: Floats

    def unscale(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weights and intercept that give the same scores on the original features."""
        scaled = weights[:-1] * self.scale.astype(np.float32)[:, None]
        original = np.zeros((self.width, weights.shape[1]), np.float32)
        original[self.used] = scaled
        # From the rounded weights, so that a large centre cancels exactly.
        at_centre = np.einsum("i,ij->j", self.centre, scaled)
        return original, CONSTANT * weights[-1].astype(np.float64) - at_centre


def standardised(examples: Examples) -> tuple[Examples, Scaling]:
    """The examples without copies, scaled to a mean square length of 1, and with a constant.

    How the features were stored makes no difference: mostly zeros become sparse, others dense.
    """
    examples = replace(examples, features=_without_constants(examples.features)).merged()
    features, weights = examples.features, examples.weights / examples.weights.sum()
    rows, width = features.shape
    non_zero = features.count_nonzero() if sparse.issparse(features) else np.count_nonzero(features)
    if non_zero > MIN_DENSE_SHARE * rows * width and width <= MAX_DENSE_FEATURES:
        features = features.toarray() if sparse.issparse(features) else features
        used = np.flatnonzero(np.ptp(features, axis=0))
        features = features[:, used]
        centre = np.einsum("i,ij->j", weights, features)
        features -= centre.astype(features.dtype)
        variances = np.einsum("i,ij,ij->j", weights, features, features)
        # Some embeddings have dead dimensions, whose rounding noise must not be blown up.
        scale = 1 / np.sqrt(variances * len(used) + 1e-8 * variances.sum())
        features *= scale.astype(features.dtype)
        features = np.hstack([features, np.full((rows, 1), CONSTANT)], dtype=np.float32)
    else:
        features = sparse.csr_array(features)
        used = np.flatnonzero(np.bincount(features.indices, features.data != 0))
        centre = np.zeros(len(used))
        length = np.sqrt(weights @ features.power(2, dtype=float).sum(axis=1)) or 1
        scale = np.full(len(used), 1 / length)
        columns = [features[:, used] / length, sparse.csr_array(np.full((rows, 1), CONSTANT))]
        features = sparse.hstack(columns, format="csr", dtype=np.float32)
    return replace(examples, features=features), Scaling(width, used, centre, scale)


def _without_constants(features: Matrix) -> Matrix:
    """Zeros for each column that never varies. It says nothing, and may dwarf those that do."""
    if not sparse.issparse(features):
        constant = (np.ptp(features, axis=0) == 0) & (features[0] != 0)
        return features * ~constant if constant.any() else features
    columns = features[[0]].nonzero()[1]  # A non-zero constant is in the first row too.
    values = sparse.csc_array(features[:, columns])
    constants = columns[
        values.min(axis=0).toarray().ravel() == values.max(axis=0).toarray().ravel()
    ]
    if len(constants):
        features = features.copy()
        features.data[np.isin(features.indices, constants)] = 0
    return features
