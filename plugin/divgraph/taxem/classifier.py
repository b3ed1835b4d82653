"""taxem (Weinberger and Chapelle, NIPS 2008) as a scikit-learn classifier."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self, TypeAlias, TypeVar, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import sparray, spmatrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from divgraph.base.kinds import number, one_of
from divgraph.errors import InputError
from divgraph.taxem import settings
from divgraph.taxem.examples import Examples
from divgraph.taxem.extended import fit_extended
from divgraph.taxem.margin import MarginProblem
from divgraph.taxem.projection import Floats, Projection, map_rows, mds_prototypes
from divgraph.taxem.taxonomy import Taxonomy, checked_weights

F = TypeVar("F")
Features: TypeAlias = ArrayLike | sparray | spmatrix
Solver = Literal["lbfgs", "cvxpy"]

_KINDS = {
    "variant": settings.VARIANT,
    "min_accuracy": number(0, 1),
    "ridge": number(1e-9),
    "mu": number(1e-9, 1),
    "solver": one_of(*get_args(Solver)),
}
_if_extended: Callable[[F], F] = available_if(lambda self: self.variant == "extended")
_FEATURES = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


class Taxem(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose mistakes land near the right topic.

    It is a scikit-learn estimator, so its parameters are checked by `fit`. The method is from
    Weinberger and Chapelle, "Large Margin Taxonomy Embedding", NIPS 2008.

    Args:
        cost: The cost of answering each column's topic where the row's is right: a `Taxonomy`,
            a DataFrame, or a square array over the sorted labels. With None, all mistakes cost 1.
        variant: "identity", "mds" and "margin" are the paper's. "extended" tunes itself on the
            training data.
        min_accuracy: For "extended", the share of a flat classifier's accuracy to keep while
            lowering the loss, from 0 to 1.
        ridge: For the paper's variants, the regression's penalty λ.
        mu: For "margin", how closely the prototypes keep to those of "mds": the paper's μ.
        solver: For "margin". "cvxpy" solves the semidefinite program itself, far more slowly,
            and needs the extra `exact`.

    Attributes:
        classes_: The topics that had examples, sorted. Only these are answered.
        prototypes_: A point for each of them, as a row.

    Examples:
        >>> taxonomy = Taxonomy.from_parents({"cat": "pet", "dog": "pet", "oak": "tree"})
        >>> model = Taxem(cost=taxonomy).fit(np.eye(3), ["cat", "dog", "oak"])
        >>> model.predict([[0.1, 0.9, 0]]).tolist()
        ['dog']
    """

    classes_: NDArray[Any]
    prototypes_: Floats

    def __init__(
        self,
        cost: Taxonomy | pd.DataFrame | ArrayLike | None = None,
        *,
        variant: settings.Variant = "extended",
        min_accuracy: float = settings.MIN_ACCURACY,
        ridge: float = 1.0,
        mu: float = 0.1,
        solver: Solver = "lbfgs",
    ) -> None:
        self.cost = cost
        self.variant = variant
        self.min_accuracy = min_accuracy
        self.ridge = ridge
        self.mu = mu
        self.solver = solver

    def fit(self, X: Features, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from labelled documents.

        Args:
            X: A row of features for each document, sparse or dense.
            y: Each document's topic. Repeat a document that has several.
            sample_weight: A weight of 0 or more for each document. One of weight 0 is left out.

        Returns:
            The classifier itself.

        Raises:
            InputError: A parameter or the data is invalid, `cost` lacks one of the topics, there
                are fewer than two topics, or the model would be past a limit on its size.

        Examples:
            >>> Taxem().fit([[1, 0], [0, 1]], ["dog", "cat"]).classes_.tolist()
            ['cat', 'dog']
        """
        for name, kind in _KINDS.items():
            kind.check(name, getattr(self, name))
        if self.solver != "lbfgs" and self.variant != "margin":
            raise InputError(f"The variant {self.variant!r} would ignore solver.")
        with _as_input_errors():
            features, labels = validate_data(self, X, y, **_FEATURES)
            if (missing := pd.isna(labels)).any():
                raise InputError(f"The label at position {missing.argmax()} is missing.")
            check_classification_targets(labels)
            weights = checked_weights(sample_weight, len(labels))
        if not (counted := weights > 0).all():
            features, labels, weights = features[counted], labels[counted], weights[counted]
        classes, topics = np.unique(labels, return_inverse=True)
        settings.check_model_size(classes.tolist(), features.shape[1])
        if self.variant == "margin":
            settings.check_margin_size(len(classes), len(labels))
        cost = self._cost_among(classes)
        examples = Examples(features, topics, weights, len(classes))
        if self.variant == "extended":
            self.projection_ = fit_extended(examples, cost, self.min_accuracy)
        else:
            self.projection_ = self._fit_published(examples, cost)
        self.classes_, self.prototypes_ = classes, self.projection_.prototypes
        return self

    def predict(self, X: Features) -> NDArray[Any]:
        """Answer each document with the topic that is nearest by `distances`.

        Args:
            X: A row of features for each document, sparse or dense, as wide as in `fit`.

        Returns:
            A topic of `classes_` for each document.

        Raises:
            InputError: `X` has another width, or a value that is not a finite number.
            sklearn.exceptions.NotFittedError: `fit` has not been called.

        Examples:
            >>> model = Taxem().fit([[1, 0], [0, 1]], ["cat", "dog"])
            >>> model.predict([[0.9, 0.1], [0.2, 0.8]]).tolist()
            ['cat', 'dog']
        """
        positions = self._apply(Projection.predict, X)  # First, as it checks that there is a fit.
        return self.classes_.take(positions)

    def distances(self, X: Features) -> Floats:
        """Measure how far each document is from each topic.

        Args:
            X: A row of features for each document, sparse or dense, as wide as in `fit`.

        Returns:
            Documents by `classes_`: expected costs for "extended", or else squared distances.

        Raises:
            InputError: `X` has another width, or a value that is not a finite number.
            sklearn.exceptions.NotFittedError: `fit` has not been called.

        Examples:
            >>> model = Taxem(variant="identity").fit([[1, 0], [0, 1]], ["cat", "dog"])
            >>> model.distances([[2, 0]]).tolist()
            [[0.0, 2.0]]
        """
        return self._apply(Projection.distances, X)

    def embed(self, X: Features) -> Floats:
        """Map documents into the space of the prototypes.

        Args:
            X: A row of features for each document, sparse or dense, as wide as in `fit`.

        Returns:
            A point for each document, with as many coordinates as a row of `prototypes_`.

        Raises:
            InputError: `X` has another width, or a value that is not a finite number.
            sklearn.exceptions.NotFittedError: `fit` has not been called.

        Examples:
            >>> model = Taxem(variant="identity").fit([[1, 0], [0, 1]], ["cat", "dog"])
            >>> model.embed([[1, 0]]).round(3).tolist()
            [[0.5, 0.0]]
        """
        return self._apply(Projection.points, X)

    @_if_extended
    def predict_proba(self, X: Features) -> Floats:
        """Estimate each topic's probability. The likeliest need not be the answer of least cost.

        Args:
            X: A row of features for each document, sparse or dense, as wide as in `fit`.

        Returns:
            Documents by `classes_`. Each row adds up to 1.

        Raises:
            InputError: `X` has another width, or a value that is not a finite number.
            sklearn.exceptions.NotFittedError: `fit` has not been called.
            AttributeError: The variant is not "extended".

        Examples:
            >>> model = Taxem().fit([[1, 0], [0, 1]], ["cat", "dog"])
            >>> model.predict_proba([[1, 0]]).round().tolist()
            [[1.0, 0.0]]
        """
        return self._apply(Projection.coefficients, X)

    def _apply(
        self, method: Callable[[Projection, Any], NDArray[Any]], X: Features
    ) -> NDArray[Any]:
        check_is_fitted(self, "projection_")
        with _as_input_errors():
            features = validate_data(self, X, reset=False, **_FEATURES)
        return map_rows(partial(method, self.projection_), features)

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
            prototypes = mds_prototypes(cost)
        else:
            coefficients = examples.features @ weights
            problem = MarginProblem(replace(examples, features=coefficients), cost, self.mu)
            prototypes = problem.solve() if self.solver == "lbfgs" else problem.solve_exactly()
        return Projection(weights, np.zeros(len(cost)), prototypes)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error
