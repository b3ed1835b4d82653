"""`divgraph rank` and `divgraph rank-many`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from divgraph.cli.app import app, messages, progress_bars, results, with_options
from divgraph.cli.browser import ranking_link
from divgraph.cli.output import Format, FormatFlag, print_json, print_rows
from divgraph.cli.requests import EachFlag, FileArgument, check_one_source, read_requests
from divgraph.local.discovery import find_connection
from divgraph.rank.options import RankOptions

if TYPE_CHECKING:
    from divgraph.results.ranking import Ranking


@app.command()
@with_options(RankOptions)
def rank(format: FormatFlag = Format.TABLE, **options: Any) -> None:
    """Print a list that is relevant and stands for all the candidates.

    Repeat a flag to give several types or nodes, or give it a JSON list or map.
    """
    checked = RankOptions.of(options)
    connection = find_connection()
    from divgraph.rank import operation

    with connection.open() as database:
        ranking = operation.rank(database, checked)
    match format:
        case Format.TABLE:
            results.print(ranking)
        case Format.JSON:
            print_json(_as_json(ranking))
        case Format.CSV:
            print_rows(ranking.to_dicts(), format)
    if checked.storage.write is not None:
        messages.print("Stored. To see it in Neo4j Browser, open:")
        messages.print(ranking_link(connection, checked.storage.write), soft_wrap=True)


@app.command()
@with_options(RankOptions)
def rank_many(
    file: FileArgument = None,
    each: EachFlag = None,
    skip_stored: Annotated[
        bool, typer.Option("--skip-stored", help="Skip names that are stored, to go on with a run.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler whose workers do the work.")
    ] = None,
    **common: Any,
) -> None:
    """Make a list for each of many requests, and print each as a line of JSON.

    The flags of `rank` apply to every request.
    """
    check_one_source(file, each)
    from divgraph.cluster import scheduler_client
    from divgraph.rank import many

    with (
        find_connection().open() as database,
        scheduler_client(scheduler) as client,
        progress_bars() as progress,
    ):
        requests = read_requests(database, file, each)
        rankings = many.rank_many(
            database, requests, common, client=client, skip_stored=skip_stored, progress=progress
        )
        for request, ranking in zip(requests, rankings, strict=True):
            result = {"skipped": True} if ranking is None else _as_json(ranking)
            print_json({"name": request.get("write"), **result}, indent=None)


def _as_json(ranking: "Ranking") -> dict[str, Any]:
    picks = [
        {name: getattr(pick, name) for name in pick.__slots__ if name != "index"}
        for pick in ranking
    ]
    return {"picks": picks, "metrics": asdict(ranking.metrics)}
