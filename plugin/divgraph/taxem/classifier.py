"""taxem (Weinberger and Chapelle, NIPS 2008) as a scikit-learn classifier."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from divgraph.base.options import number, one_of
from divgraph.errors import InputError
from divgraph.taxem.examples import Examples
from divgraph.taxem.extended import fit_extended
from divgraph.taxem.margin import MarginProblem
from divgraph.taxem.projection import Floats, Matrix, Projection, in_slices, scaled_prototypes
from divgraph.taxem.settings import MIN_ACCURACY, VARIANT, check_margin_size, check_model_size
from divgraph.taxem.taxonomy import Taxonomy

_KINDS = {
    "variant": VARIANT,
    "min_accuracy": number(0, 1),
    "ridge": number(1e-9),
    "mu": number(1e-9, 1),
    "solver": one_of("lbfgs", "cvxpy"),
}
_FEATURES = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


class Taxem(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose mistakes land near the right topic. X may be sparse or dense.

    Parameters
    ----------
    cost : Taxonomy, DataFrame, array or None
        The cost of answering each column's topic for each row's. An array is over the sorted
        labels, and None makes all mistakes cost the same.
    variant : "extended", "identity", "mds" or "margin"
        The last three are the paper's. The first tunes itself on the training data.
    min_accuracy : float
        Extended only: the share of a flat classifier's accuracy to keep while lowering the loss.
    ridge, mu : float
        The paper's λ, and for "margin" its μ.
    solver : "lbfgs" or "cvxpy"
        For "margin". The second solves the semidefinite program itself, far more slowly.

    Attributes
    ----------
    classes_ : the topics that had examples. Only these are answered.
    prototypes_ : a row for each of them.

    Examples
    --------
    >>> taxonomy = Taxonomy.from_parents({"cat": "pet", "dog": "pet", "oak": "tree"})
    >>> model = Taxem(cost=taxonomy).fit([[1, 0, 0], [0, 1, 0], [0, 0, 1]], ["cat", "dog", "oak"])
    >>> model.predict([[0.1, 0.9, 0]]).tolist()
    ['dog']
    """

    def __init__(
        self,
        cost: Any = None,
        *,
        variant: str = "extended",
        min_accuracy: float = MIN_ACCURACY,
        ridge: float = 1.0,
        mu: float = 0.1,
        solver: str = "lbfgs",
    ) -> None:
        self.cost = cost
        self.variant = variant
        self.min_accuracy = min_accuracy
        self.ridge = ridge
        self.mu = mu
        self.solver = solver

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        for name, kind in _KINDS.items():
            kind.check(name, getattr(self, name))
        if self.solver != "lbfgs" and self.variant != "margin":
            raise InputError(f"The variant {self.variant!r} would ignore solver.")
        with _as_input_errors():
            X, y = validate_data(self, X, y, **_FEATURES)
            if (missing := pd.isna(y)).any():
                raise InputError(f"The label at position {missing.argmax()} is missing.")
            check_classification_targets(y)
            weights = _checked_weights(sample_weight, len(y))
        if not (counted := weights > 0).all():
            X, y, weights = X[counted], y[counted], weights[counted]
        classes, topics = np.unique(y, return_inverse=True)
        check_model_size(classes.tolist(), X.shape[1])
        if self.variant == "margin":
            check_margin_size(len(classes), len(y))
        cost = self._cost_among(classes)
        examples = Examples(X, topics, weights, len(classes))
        if self.variant == "extended":
            self.projection_ = fit_extended(examples, cost, self.min_accuracy)
        else:
            self.projection_ = self._fit_published(examples, cost)
        self.classes_, self.prototypes_ = classes, self.projection_.prototypes
        return self

    def predict(self, X: Matrix) -> NDArray[Any]:
        features = self._checked(X)
        answers: NDArray[Any] = self.classes_[self.projection_.answers(features)]
        return answers

    def distances(self, X: Matrix) -> Floats:
        """Documents by `classes_`: squared distances or, if extended, expected costs."""
        features = self._checked(X)
        return in_slices(self.projection_.distances, features)

    def embed(self, X: Matrix) -> Floats:
        """Each document as a point among `prototypes_`."""
        features = self._checked(X)
        return in_slices(self.projection_.points, features)

    @available_if(lambda self: self.variant == "extended")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Matrix) -> Floats:
        """Documents by `classes_`. The likeliest topic need not be the answer of least cost."""
        features = self._checked(X)
        return in_slices(self.projection_.shares, features)

    def _checked(self, X: Matrix) -> Matrix:
        check_is_fitted(self, "projection_")
        with _as_input_errors():
            return validate_data(self, X, reset=False, **_FEATURES)

    def _cost_among(self, classes: NDArray[Any]) -> Floats:
        cost = 1 - np.eye(len(classes)) if self.cost is None else self.cost
        if not isinstance(cost, Taxonomy | pd.DataFrame):
            if np.shape(cost) != (len(classes), len(classes)):
                raise InputError(
                    f"cost must be a Taxonomy, a DataFrame, or a square array over the "
                    f"{len(classes)} labels, not a {type(cost).__name__} of shape {np.shape(cost)}."
                )
            cost = pd.DataFrame(cost, index=classes, columns=classes)
        taxonomy = cost if isinstance(cost, Taxonomy) else Taxonomy.from_cost(cost)
        costs: Floats = taxonomy.cost(classes).to_numpy()
        return costs

    def _fit_published(self, examples: Examples, cost: Floats) -> Projection:
        def regress(columns: slice) -> Floats:
            targets = np.equal.outer(examples.topics, np.arange(examples.topic_count)[columns])
            regression = Ridge(self.ridge, fit_intercept=False, tol=1e-6)
            regression.fit(examples.features, targets.astype(float), examples.weights)
            return np.ascontiguousarray(np.atleast_2d(regression.coef_).T)

        weights = examples.in_blocks(regress, examples.topic_count)
        if self.variant == "identity":
            prototypes: Floats = np.eye(examples.topic_count)
        elif self.variant == "mds":
            prototypes = scaled_prototypes(cost)
        else:
            shares = examples.features @ weights
            problem = MarginProblem(replace(examples, features=shares), cost, self.mu)
            prototypes = problem.solve() if self.solver == "lbfgs" else problem.solve_exactly()
        return Projection(weights, np.zeros(len(cost)), prototypes)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _checked_weights(given: Any, count: int) -> Floats:
    if given is None:
        return np.ones(count)
    weights: Floats = check_array(
        given, ensure_2d=False, dtype=float, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != (count,):
        raise InputError(f"sample_weight has the shape {weights.shape}, for {count:,} documents.")
    return weights


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error
