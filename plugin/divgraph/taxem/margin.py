"""The paper's large-margin prototypes. With x' a document's coefficients and y its topic:

    minimise over Q ⪰ 0:  (1 − μ) Σ_{i, a} max(0, ‖e_y − x'‖²_Q + C_ya − ‖e_a − x'‖²_Q) + μ ‖Q − C̄‖²

where Q holds the prototypes' inner products, and C̄ those of the prototypes from classical
multidimensional scaling. C holds the costs.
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
from divgraph.taxem.projection import Floats, mds_prototypes, square_root

TOLERANCE = 0.005  # The duality gap at which to stop, relative to the objective.
MAX_ROUNDS = 40
STEPS_PER_ROUND = 100


class MarginProblem:
    def __init__(self, examples: Examples, cost: Floats, mu: float) -> None:
        """The features of `examples` are the documents' coefficients x'."""
        # Nearly all the time goes into arrays of documents by topics, so they are float32.
        self._coefficients = examples.features.astype(np.float32)
        self._weights = ((1 - mu) * examples.weights).astype(np.float32)
        self._true = np.arange(len(examples)), examples.topics
        self._margins = cost.astype(np.float32)[examples.topics]
        self._mean_cost = float(cost.mean()) or 1.0
        self._negligible = 1e-6 * self._mean_cost**2
        self._mu = mu
        scaled = mds_prototypes(cost)
        self._target = scaled @ scaled.T

    def objective(self, gram: Floats) -> float:
        slack = self._weights @ np.maximum(self._violations(gram), 0).sum(axis=1)
        return float(slack + self._mu * np.square(gram - self._target).sum())

    # NumPy and SciPy each bring a BLAS, whose threads would spin against each other's here.
    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def solve(self) -> Floats:
        """L-BFGS on the prototypes, on a Huber-smoothed hinge whose `width` shrinks."""
        # The start has full rank, since a direction without extent has no gradient either.
        prototypes = square_root(self._target + 0.1 * self._mean_cost * np.eye(len(self._target)))
        width = self._mean_cost / 4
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
                width /= 4  # The smoothing, not the search, keeps the gap open.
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
        distances = cvxpy.diag(gram)[None, :] - 2 * self._coefficients @ gram
        violations = distances[self._true][:, None] + self._margins - distances
        slack = self._weights @ cvxpy.sum(cvxpy.pos(violations), axis=1)
        problem = cvxpy.Problem(
            cvxpy.Minimize(slack + self._mu * cvxpy.sum_squares(gram - self._target))
        )
        problem.solve(solver=cvxpy.SCS, canon_backend=cvxpy.SCIPY_CANON_BACKEND)
        if problem.status != cvxpy.OPTIMAL:
            raise DivGraphError(f"cvxpy did not solve the program: it is {problem.status}.")
        return square_root(np.asarray(gram.value))

    def _violations(self, gram: Floats) -> Floats:
        """Documents by topics: the argument of each max(0, ·) in the objective."""
        gram = gram.astype(np.float32)
        violations: Floats = self._coefficients @ (2 * gram)
        violations -= gram.diagonal()  # Now minus the squared distances, up to a row's constant.
        violations -= violations[self._true][:, None]
        violations += self._margins
        return violations

    def _slack_gradient(self, active: Floats) -> Floats:
        """The gradient in Q of the sum of the violations, each times its entry of `active`."""
        active = active * self._weights[:, None]
        active[self._true] -= active.sum(axis=1)
        cross = self._coefficients.T @ active
        gradient: Floats = cross + cross.T - np.diag(active.sum(axis=0))
        return gradient

    def _lower_bound(self, gram: Floats, width: float) -> float:
        """The dual problem's value at the multipliers that `gram` suggests."""
        active = np.clip(self._violations(gram) / width, 0, 1)
        gradient = self._slack_gradient(active)
        root = square_root(self._target - gradient / (2 * self._mu))
        best = root @ root.T
        slack = self._weights @ (active * self._margins).sum(axis=1) + (gradient * best).sum()
        return float(slack + self._mu * np.square(best - self._target).sum())

    def _smoothed(self, flat: Floats, width: float) -> tuple[float, Floats]:
        """The smoothed objective and its gradient, in units of `_negligible`."""
        prototypes = flat.reshape(self._target.shape)
        gram = prototypes @ prototypes.T
        violations = self._violations(gram)
        clipped = np.clip(violations, 0, width)
        rows = np.vecdot(clipped, violations) - np.vecdot(clipped, clipped) / 2
        slack = self._weights @ rows.astype(np.float64) / width
        drift = gram - self._target
        slope = self._slack_gradient(clipped) / width + 2 * self._mu * drift
        value, gradient = slack + self._mu * np.square(drift).sum(), 2 * slope @ prototypes
        # SciPy's tolerances are absolute for values under 1.
        return value / self._negligible, gradient.ravel() / self._negligible
