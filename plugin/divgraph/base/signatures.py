"""Showing `help`, notebooks and the manual the options behind a function's `**options`."""

import inspect
from collections.abc import Callable
from textwrap import fill
from typing import Any, TypeVar

from divgraph.base.options import Option, Options, either

F = TypeVar("F", bound=Callable[..., Any])


def takes(options: type[Options]) -> Callable[[F], F]:
    """Spell out a function's `**options`, in its signature and among its docstring's arguments."""
    declared = options.declared()

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        keywords = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=each.default,
                annotation=each.annotation,
            )
            for name, each in declared.items()
        ]
        function.__signature__ = signature.replace(parameters=own + keywords)  # type: ignore[attr-defined]
        lines = (
            fill(
                f"{name}: {described(each)}", 88, initial_indent=" " * 4, subsequent_indent=" " * 8
            )
            for name, each in declared.items()
        )
        function.__doc__ = (inspect.getdoc(function) or "").replace(
            "    **options", "\n".join(lines)
        )
        return function

    return decorate


def described(option: Option) -> str:
    """An option's help, with its default and the options that it needs."""
    default = f" Default: {option.default}." if option.default else ""
    needs = f" Needs {either(option.needs)}." if option.needs else ""
    return option.help + default + needs
