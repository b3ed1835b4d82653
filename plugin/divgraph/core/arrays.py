"""The array types of the core, and how a caller's numbers become them."""

import reprlib
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from divgraph.errors import InputError

Floats: TypeAlias = NDArray[np.floating[Any]]
Positions: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Describe: TypeAlias = Callable[[int], str]


def by_position(position: int) -> str:
    return f"position {position}"


def numbers(name: str, values: ArrayLike, dimensions: int) -> Floats:
    """The values as a contiguous array of floats. Single precision is kept, to save a copy."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmask(values), np.nan, values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} must all have the same length.") from None
    if array.shape == (0,):
        array = array.reshape((0,) * dimensions)
    if array.ndim != dimensions:
        raise InputError(f"{name} must be {dimensions}-dimensional, not of shape {array.shape}.")
    if array.dtype.kind not in "biuf":
        for place, value in np.ndenumerate(np.asarray(values, dtype=object)):
            if isinstance(value, str | complex) or not hasattr(value, "__float__"):
                raise bad_value(name, place, value, "a number")
            if isinstance(value, int) and abs(value) > sys.float_info.max:
                raise bad_value(name, place, value, "within the range of a float")
    return np.ascontiguousarray(array, np.float32 if array.dtype == np.float32 else np.float64)


def finite(name: str, values: ArrayLike, dimensions: int) -> Floats:
    """The values in double precision, none of them NaN or infinite."""
    array = numbers(name, values, dimensions).astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0])
        raise bad_value(name, place, float(array[place]), "finite")
    return array


def bad_value(name: str, place: tuple[int, ...], value: object, wanted: str) -> InputError:
    where = ", ".join(map(str, place))
    return InputError(f"{name} must be {wanted} at position {where}, not {reprlib.repr(value)}.")


def magnitude(values: Floats) -> float:
    """The largest absolute value, or 0. On few values, argmax is much quicker than max."""
    return max(values.item(values.argmax()), -values.item(values.argmin())) if values.size else 0


def safely_scaled(values: Floats) -> Floats:
    """The values, rescaled only if they are so large or small that products would overflow."""
    largest = magnitude(values)
    return values if largest == 0 or 1e-30 < largest < 1e30 else values / largest


def safe_weights(weights: Floats) -> Floats:
    """The same for weights. The faintest are raised, so that one over a degree stays finite."""
    weights = safely_scaled(weights)
    is_faint = (weights < 1e-90) & (weights > 0)
    return np.where(is_faint, 1e-90, weights) if is_faint.any() else weights


def ratio(numerator: Floats | float, denominator: Floats) -> Floats:
    """The quotient, and 0 where the denominator is 0."""
    return numerator / np.where(denominator == 0, np.inf, denominator)


def best_first(scores: Floats, count: int) -> Positions:
    """The positions of the `count` highest scores. Ties go to the earlier position."""
    if count == 0 or len(scores) < 256 + 4 * count:
        return (-scores).argsort(kind="stable")[:count]
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]
