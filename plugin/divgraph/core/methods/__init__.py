"""The methods. To add one, add a file here whose name is one word.

`NAME.py` defines `start(inputs, *, option=default, ...)`, which returns a `core.method.Method`.
Its keyword parameters are the options that it takes: `diversity`, `direction`, or its own. Those
it declares as the class `OwnOptions` in `NAME_options.py`, a file that imports no numeric library,
since the command line reads it at every start. Any other `NAME_*.py` is a part of the method.
"""

import inspect
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from divgraph.base.options import Options

if TYPE_CHECKING:
    from divgraph.core.method import Method

_FILES = sorted(module.name for module in iter_modules(__path__))
METHODS = tuple(name for name in _FILES if "_" not in name)
OWN_OPTIONS: dict[str, type[Options]] = {
    name: import_module(f"{__name__}.{name}_options").OwnOptions
    for name in METHODS
    if f"{name}_options" in _FILES
}


@cache
def method_named(name: str) -> Callable[..., "Method"]:
    start: Callable[..., Method] = import_module(f"{__name__}.{name}").start
    return start


@cache
def options_of(name: str) -> frozenset[str]:
    """The options that this method takes, beyond those that all methods do."""
    _, *options = inspect.signature(method_named(name)).parameters
    return frozenset(options)
