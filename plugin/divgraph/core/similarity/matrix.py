"""Similarity from a caller's matrix, dense or sparse."""

from typing import Any

import numpy as np

from divgraph.core.arrays import Floats, Positions, bad_value, finite, safe_weights
from divgraph.core.similarity.base import Similarity
from divgraph.core.similarity.links import Links
from divgraph.errors import InputError


def from_matrix(matrix: Any, directed: bool = False) -> Similarity:
    """A square array or SciPy matrix. If `directed`, entry (i, j) is a link from i to j."""
    matrix = _checked_sparse(matrix) if hasattr(matrix, "tocsc") else _checked_dense(matrix)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"similarity must be square, not of shape {matrix.shape}.")
    if not directed:
        return Matrix(matrix)
    _refuse_negative(matrix)
    sources, targets = matrix.nonzero()
    weights = matrix[sources, targets] if len(sources) else None
    return Links.from_pairs(matrix.shape[0], sources, targets, weights)


class Matrix(Similarity):
    """Holds its own copy of the matrix, with the diagonal set apart."""

    def __init__(self, matrix: Any) -> None:
        self.size = matrix.shape[0]
        self.diagonal = matrix.diagonal().copy()
        self.is_network = not (self.diagonal > 0).all()
        self._matrix, self._is_checked = matrix, False
        if isinstance(matrix, np.ndarray):
            np.fill_diagonal(matrix, 0)
        else:
            columns = np.repeat(np.arange(self.size), np.diff(matrix.indptr))
            matrix.data[matrix.indices == columns] = 0
            matrix.eliminate_zeros()

    def times(self, vector: Floats) -> Floats:
        product: Floats = self._matrix @ vector
        return product

    def entries(self, position: int) -> tuple[Positions, Floats]:
        matrix = self._matrix
        if isinstance(matrix, np.ndarray):
            rows = np.flatnonzero(matrix[:, position]).astype(np.uint32)
            return rows, matrix[rows, position]
        column = slice(matrix.indptr[position], matrix.indptr[position + 1])
        return matrix.indices[column].astype(np.uint32), matrix.data[column]

    def unweighted(self) -> Similarity:
        return Matrix((self._matrix != 0).astype(np.float32))

    def scaled(self, best: Positions | None) -> Similarity:
        """With a full diagonal, S_ij / √(S_ii S_jj). Without, it holds links between nodes."""
        from scipy.sparse import coo_array

        entries = coo_array(self._matrix)
        rows, columns, values = entries.row, entries.col, np.maximum(entries.data, 0)
        if self.is_network:
            return Links.from_pairs(self.size, rows, columns, values).scaled(best)
        roots = np.sqrt(self.diagonal)
        entries.data = np.minimum(values / roots[rows] / roots[columns], 1)
        return Matrix(entries.tocsc())

    def check_symmetric(self) -> None:
        matrix = self._matrix
        gaps = matrix - matrix.T
        if gaps.max() > 1e-6 * max(matrix.max(), -matrix.min(), self.diagonal.max()):
            i, j = divmod(int(gaps.argmax()), self.size)
            raise InputError(
                f"This method needs a symmetric similarity, but position {i}, {j} holds "
                f"{matrix[i, j]:g} and position {j}, {i} holds {matrix[j, i]:g}. Pass S + S.T."
            )

    def check_graph(self) -> None:
        if self._is_checked:
            return
        _refuse_negative(self._matrix)
        if self.diagonal.min() < 0:
            position = int(self.diagonal.argmin())
            raise _negative(position, position, self.diagonal[position])
        self.check_symmetric()
        self._is_checked = True


def _checked_dense(matrix: Any) -> Floats:
    return safe_weights(finite("similarity", matrix, 2).copy())


def _checked_sparse(given: Any) -> Any:
    from scipy.sparse import csc_array

    if given.ndim != 2 or given.dtype.kind not in "biuf":
        raise InputError(f"similarity must be a matrix of real numbers, not {given!r}.")
    matrix = csc_array(given, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        entries, at = matrix.tocoo(), np.isfinite(matrix.data).argmin()
        place = (entries.row[at], entries.col[at])
        raise bad_value("similarity", place, float(entries.data[at]), "finite")
    matrix.data = safe_weights(matrix.data)
    return matrix


def _refuse_negative(matrix: Any) -> None:
    if matrix.shape[0] and matrix.min() < 0:
        row, column = divmod(int(matrix.argmin()), matrix.shape[0])
        raise _negative(row, column, matrix.min())


def _negative(row: int, column: int, value: float) -> InputError:
    return InputError(
        f"similarity is negative at position {row}, {column}: {value:g}. "
        "Only mmr and dpp take negative similarities."
    )
