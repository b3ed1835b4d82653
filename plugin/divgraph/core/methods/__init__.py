"""The methods, a file each. To add one, add its file.

The file defines `pick(run, *, option=default, ...)`, which makes its picks through the `Greedy`
that it is given. Its keyword parameters are the options that it takes.
"""

import inspect
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

METHODS = tuple(sorted(module.name for module in iter_modules(__path__)))


@cache
def method_named(name: str) -> Callable[..., None]:
    pick: Callable[..., None] = import_module(f"{__name__}.{name}").pick
    return pick


@cache
def options_of(name: str) -> tuple[str, ...]:
    """The options that this method takes, beyond those that all methods do."""
    return tuple(inspect.signature(method_named(name)).parameters)[1:]
