"""`divgraph topics`: learn from labelled documents, and label the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from divgraph.cli.app import app, messages, progress_bars, results, with_options
from divgraph.cli.output import Format, FormatFlag, print_json, print_rows
from divgraph.errors import InputError
from divgraph.local.discovery import find_connection
from divgraph.results.tables import table
from divgraph.topics.options import EvaluateOptions, FitOptions, PredictOptions, WriteOptions

if TYPE_CHECKING:
    from divgraph.topics.client import Topics

commands = typer.Typer(help="Label documents with topics from a taxonomy.", no_args_is_help=True)
app.add_typer(commands, name="topics")

Name = Annotated[str, typer.Argument(help="The name of the topic model.", show_default=False)]


@contextmanager
def _topics() -> Iterator["Topics"]:
    from divgraph.topics.client import Topics

    with find_connection().open() as database:
        yield Topics(database)


def _print_summary(summary: Any, format: Format) -> None:
    if format is Format.JSON:
        print_json(asdict(summary))
    else:
        print_rows([asdict(summary)], format)


@commands.command()
@with_options(FitOptions)
def fit(name: Name, format: FormatFlag = Format.TABLE, **options: Any) -> None:
    """Learn from the documents that have topics, and store the model."""
    with _topics() as topics, progress_bars() as progress:
        summary = topics.fit(name, progress=progress, **options)
    _print_summary(summary, format)


@commands.command()
@with_options(PredictOptions)
def predict(
    name: Name,
    text: Annotated[list[str] | None, typer.Argument(help="Short for --texts.")] = None,
    format: FormatFlag = Format.TABLE,
    **options: Any,
) -> None:
    """Print the nearest topics of texts, vectors or documents."""
    if text:
        options["texts"] = [*text, *options.get("texts", [])]
    with _topics() as topics:
        rows = list(map(asdict, topics.predict(name, **options)))
    if format is Format.TABLE:
        for row in rows:
            del row["element_id"], row["topic_element_id"]
    print_rows(rows, format)


@commands.command()
@with_options(WriteOptions)
def write(
    name: Name,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler whose workers label.")
    ] = None,
    format: FormatFlag = Format.TABLE,
    **options: Any,
) -> None:
    """Give a LABELED_AS relationship to each document that needs one."""
    from divgraph.cluster import scheduler_client

    with _topics() as topics, scheduler_client(scheduler) as client, progress_bars() as progress:
        summary = topics.write(name, client=client, progress=progress, **options)
    _print_summary(summary, format)


@commands.command()
@with_options(EvaluateOptions)
def evaluate(name: Name, format: FormatFlag = Format.TABLE, **options: Any) -> None:
    """Measure loss and accuracy on held-out documents, beside a flat classifier."""
    with _topics() as topics, messages.status("Fitting without the held-out documents"):
        found = topics.evaluate(name, **options)
    if format is not Format.TABLE:
        _print_summary(found, format)
        return
    results.print(
        f"Trained on {found.trained:,} documents, tested on {found.tested:,} others"
        + (f"; {found.skipped:,} more had nothing to go on.\n" if found.skipped else ".\n")
    )
    scores = [(name, found.loss, found.accuracy), ("flat", found.flat_loss, found.flat_accuracy)]
    results.print(table(("classifier", "loss", "accuracy"), scores))
    confusions = [
        (each.name or each.topic, each.answer_name or each.answer, each.documents, each.cost)
        for each in found.confusions
    ]
    if confusions:
        columns = "topic", "answer", "documents", "cost of each"
        results.print("", table(columns, confusions, "Costliest confusions"))


@commands.command()
def plot(
    name: Name, file: Annotated[Path, typer.Argument(help="A .png, .svg or .pdf file to write.")]
) -> None:
    """Draw the prototypes in two dimensions, coloured by branch."""
    if file.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"The picture must be a .png, .svg or .pdf file, not {str(file)!r}.")
    with _topics() as topics:
        topics.plot(name).savefig(file)


@commands.command("list")
def list_models(format: FormatFlag = Format.TABLE) -> None:
    """Print the names of the stored models."""
    with _topics() as topics:
        print_rows([{"name": name} for name in topics.list()], format)


@commands.command()
def drop(name: Name, format: FormatFlag = Format.TABLE) -> None:
    """Delete a model and its labels."""
    with _topics() as topics:
        print_rows([{"name": name, "dropped": topics.drop(name)}], format)
