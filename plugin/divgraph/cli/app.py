"""What all commands share. Commands import their work when they run, to keep `--help` quick."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any

import typer
from rich.console import Console
from typer.core import TyperGroup

from divgraph.base.options import Option, Options, option_hint
from divgraph.base.progress import Progress
from divgraph.base.signatures import described
from divgraph.errors import InputError

Command = Callable[..., None]


class _Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        """Answer an unknown flag as Python and Cypher answer an unknown option."""
        try:
            return super().invoke(context)
        except Exception as error:
            # By its attributes, since Typer's releases differ on where its class is.
            if hasattr(error, "possibilities") and hasattr(error, "option_name"):
                unknown: Any = error
                flags = [flag for each in unknown.ctx.command.params for flag in each.opts]
                hint = option_hint(unknown.option_name, [f for f in flags if f.startswith("--")])
                unknown.message, unknown.possibilities = f"{unknown.message}.{hint}", None
            raise


app = typer.Typer(
    cls=_Commands,
    help="Diversified top-k queries and taxonomy labelling for Neo4j.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# Users' text passes through these, so brackets and colons in it must stay text.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


def with_options(
    options: type[Options], *, without: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Give a command a flag for each option. Those that are set arrive in its `**options`."""
    declared = {name: each for name, each in options.declared().items() if name not in without}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            typed = {name: arguments.pop(name) for name in declared}
            given = {
                name: _from_cli(name, declared[name], value)
                for name, value in typed.items()
                if value is not None
            }
            command(**arguments, **given)

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *map(_flag, declared, declared.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def _flag(name: str, option: Option) -> inspect.Parameter:
    info = typer.Option(_flag_name(name), help=described(option), show_default=False)
    annotation = Annotated[option.kind.cli_type | None, info]  # type: ignore[name-defined]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _from_cli(name: str, option: Option, typed: Any) -> Any:
    try:
        return option.kind.from_cli(typed)
    except ValueError as error:
        raise InputError(f"{_flag_name(name)} takes JSON, not {typed!r}: {error}.") from error


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Draw a bar for each step of a job, on standard error."""
    from rich import progress as rich

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
    )
    tasks: dict[str, rich.TaskID] = {}
    bars = rich.Progress(*columns, console=messages, redirect_stdout=False)

    def report(step: str, done: int, total: int | None) -> None:
        if step not in tasks:
            bars.start()
            tasks[step] = bars.add_task(step, total=total)
        bars.update(tasks[step], completed=done, total=total)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()
