"""The paper's large-margin prototypes. With x' a document's shares and y its topic, they solve

    minimise over Q ⪰ 0:  (1 − μ) Σ_{i, a} max(0, ‖e_y − x'‖²_Q + C_ya − ‖e_a − x'‖²_Q) + μ ‖Q − C̄‖²

where Q holds the prototypes' inner products, and C̄ those of the scaled prototypes.
"""

import warnings
from importlib import import_module
from typing import Any

import numpy as np
from scipy import optimize
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from divgraph.errors import DivGraphError, needs_extra
from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import Floats, scaled_prototypes, square_root

TOLERANCE = 0.005  # Of the optimum, as a bound from the dual problem certifies.
MAX_ROUNDS = 40
STEPS_PER_ROUND = 100


class MarginProblem:
    def __init__(self, examples: Examples, cost: Floats, mu: float) -> None:
        """The features of `examples` are the documents' shares."""
        # Arrays of documents by topics are the whole cost, so they are in single precision.
        self._shares = examples.features.astype(np.float32)
        self._weights = ((1 - mu) * examples.weights).astype(np.float32)
        self._own = np.arange(len(examples)), examples.topics
        self._margins = cost.astype(np.float32)[examples.topics]
        self._unit = float(cost.mean()) or 1.0
        self._negligible = 1e-6 * self._unit**2
        self._mu = mu
        scaled = scaled_prototypes(cost)
        self._target = scaled @ scaled.T

    def objective(self, gram: Floats) -> float:
        slack = self._weights @ np.maximum(self._violations(gram), 0).sum(axis=1)
        return float(slack + self._mu * np.square(gram - self._target).sum())

    # NumPy and SciPy each bring a BLAS, whose threads would spin against each other's here.
    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def solve(self) -> Floats:
        """L-BFGS on the prototypes, with the hinge's corner rounded less and less."""
        # The start has full rank, since a direction without extent has no gradient either.
        prototypes = square_root(self._target + 0.1 * self._unit * np.eye(len(self._target)))
        width = self._unit / 4
        for _ in range(MAX_ROUNDS):
            found = optimize.minimize(
                self._smoothed,
                prototypes.ravel(),
                args=(width,),
                jac=True,
                method="L-BFGS-B",
                options={"maxiter": STEPS_PER_ROUND, "maxcor": 5, "ftol": 1e-6},
            )
            prototypes = found.x.reshape(prototypes.shape)
            gram = prototypes @ prototypes.T
            value = self.objective(gram)
            gap = value - self._lower_bound(gram, width)
            if gap <= TOLERANCE * value + self._negligible:
                break
            if value - found.fun * self._negligible > gap / 4:
                width /= 4  # The rounding, not the search, keeps the gap open.
        else:
            message = f"The large-margin prototypes may be {gap / value:.1%} off the optimum."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return square_root(gram)

    def solve_exactly(self) -> Floats:
        """The semidefinite program itself, for a few dozen topics."""
        with needs_extra("exact"):
            cvxpy: Any = import_module("cvxpy")

        count = len(self._target)
        gram = cvxpy.Variable((count, count), PSD=True)
        distances = cvxpy.diag(gram)[None, :] - 2 * self._shares @ gram
        violations = distances[self._own][:, None] + self._margins - distances
        slack = self._weights @ cvxpy.sum(cvxpy.pos(violations), axis=1)
        problem = cvxpy.Problem(
            cvxpy.Minimize(slack + self._mu * cvxpy.sum_squares(gram - self._target))
        )
        problem.solve(solver=cvxpy.SCS, canon_backend=cvxpy.SCIPY_CANON_BACKEND)
        if problem.status != cvxpy.OPTIMAL:
            raise DivGraphError(f"cvxpy did not solve the program: it is {problem.status}.")
        return square_root(np.asarray(gram.value))

    def _violations(self, gram: Floats) -> Floats:
        gram = gram.astype(np.float32)
        violations: Floats = self._shares @ (2 * gram)
        violations -= gram.diagonal()  # Now minus the squared distances, up to a row's constant.
        violations -= violations[self._own][:, None]
        violations += self._margins
        return violations

    def _pull(self, active: Floats) -> Floats:
        """The gradient in Q of the violations, each counted as far as it is active."""
        active = active * self._weights[:, None]
        active[self._own] -= active.sum(axis=1)
        cross = self._shares.T @ active
        pull: Floats = cross + cross.T - np.diag(active.sum(axis=0))
        return pull

    def _lower_bound(self, gram: Floats, width: float) -> float:
        """The dual problem's value at the multipliers that `gram` suggests."""
        active = np.clip(self._violations(gram) / width, 0, 1)
        pull = self._pull(active)
        root = square_root(self._target - pull / (2 * self._mu))
        best = root @ root.T
        slack = self._weights @ (active * self._margins).sum(axis=1) + (pull * best).sum()
        return float(slack + self._mu * np.square(best - self._target).sum())

    def _smoothed(self, flat: Floats, width: float) -> tuple[float, Floats]:
        prototypes = flat.reshape(self._target.shape)
        gram = prototypes @ prototypes.T
        violations = self._violations(gram)
        clipped = np.clip(violations, 0, width)
        rows = np.vecdot(clipped, violations) - np.vecdot(clipped, clipped) / 2
        slack = self._weights @ rows.astype(np.float64) / width
        drift = gram - self._target
        slope = self._pull(clipped) / width + 2 * self._mu * drift
        value, gradient = slack + self._mu * np.square(drift).sum(), 2 * slope @ prototypes
        # SciPy's tolerances are absolute for values under 1.
        return value / self._negligible, gradient.ravel() / self._negligible
