"""A module for each format: its docstring, its `Options`, and `read(sources, options)`.

`read` yields the records of `divgraph_loaders.records`. Adding a module here adds the format to
Python and to the command line.
"""

import pkgutil
from importlib import import_module
from types import ModuleType

from divgraph.base.spelling import unknown


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def find(name: str) -> ModuleType:
    if name not in names():
        raise unknown("format", name, names())
    return import_module(f"{__name__}.{name}")


def takes_paths(reader: ModuleType) -> bool:
    return getattr(reader, "TAKES_PATHS", True)
