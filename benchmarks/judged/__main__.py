"""Lists beside the plain top k: python -m benchmarks.judged [TABLE ...]

The tables are overviews, series, actors, searches and star_wars. All but the first start a server.
"""

import sys
from contextlib import ExitStack
from functools import cache

import numpy as np
import pyversity

import divgraph
import divgraph_loaders
from benchmarks.harness import print_header, print_row, scratch_server
from benchmarks.judged import ambient, films, medline
from benchmarks.judged.measures import interval
from divgraph.core.options import METHODS

LISTS = {"Plain top k": {"method": "top"}, "Default": {}}
running = ExitStack()


@cache
def server():
    connection = running.enter_context(scratch_server())
    return divgraph.DivGraph(running.enter_context(connection.driver()))


@cache
def with_films():
    divgraph_loaders.load(server().driver, "films")
    return server()


def vector_rankers():
    """Each with its default settings."""
    rankers = {name: ambient.selecting(**options) for name, options in LISTS.items()}
    for method in METHODS:
        if method != "top" and takes_vectors(method):
            rankers[f"`{method}`"] = ambient.selecting(method=method)
    return rankers | {f"pyversity's {each.name}": peer(each) for each in pyversity.Strategy}


def takes_vectors(method):
    try:
        divgraph.select([2, 1], embeddings=np.eye(2), method=method)
    except divgraph.InputError:
        return False
    return True


def peer(strategy):
    return lambda scores, vectors: (
        pyversity.diversify(vectors, scores, ambient.K, strategy=strategy).indices
    )


def with_interval(values, sign=""):
    low, high = interval(values)
    return f"{values.mean():{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def overviews():
    """AMBIENT, with 95% intervals over its searches. The gain is taken search by search."""
    for steepness in ambient.STEEPNESS:
        print_header(
            f"AMBIENT, {steepness} scores", "α-nDCG@10", "Gain on the plain top k",
            "Subtopic recall", "Both, tuning half", "Both, held-out half",
        )  # fmt: skip
        plain = ambient.judge(ambient.selecting(method="top"), steepness)
        for name, ranker in vector_rankers().items():
            judged = ambient.judge(ranker, steepness)
            halves = judged.groupby("held_out").mean().itertuples()
            print_row(
                name,
                with_interval(judged.alpha_ndcg),
                with_interval(judged.alpha_ndcg - plain.alpha_ndcg, "+"),
                with_interval(judged.recall),
                *(f"{half.alpha_ndcg:.3f} / {half.recall:.3f}" for half in halves),
            )


def series():
    dg = with_films()

    def cell(genre, options):
        first, *others = films.largest_series(films.top_films(dg, genre, **options))
        return f"{1 + len(others)}, with {first.title}" if others else 1

    print_header("Most films of one series in the top 10", *LISTS)
    for genre in films.largest_genres(dg):
        print_row(genre, *(cell(genre, options) for options in LISTS.values()))


def actors():
    dg, no_fewer = with_films(), 0
    print_header("Films of the genre that ten actors cover", *LISTS)
    for genre in films.largest_genres(dg):
        plain, default = (films.films_covered(dg, genre, **options) for options in LISTS.values())
        no_fewer += default >= plain
        print_row(genre, plain, default)
    print_row("Genres with no fewer than the plain top k", "", no_fewer)


def searches():
    dg = server()
    medline.load(dg)
    print_header(
        f"MEDLINE, {len(medline.DISEASES)} diseases", "List", "Picks without the disease",
        "Topics in a list", "Score kept",
    )  # fmt: skip
    for form in medline.FORMS:
        for name, options in LISTS.items():
            lists = {
                each: medline.search(dg, form.format(each), **options) for each in medline.DISEASES
            }
            lacking = sum(medline.lacking(ranking, word) for word, ranking in lists.items())
            print_row(
                form.format("…"),
                name,
                f"{lacking} of {sum(map(len, lists.values()))}",
                f"{np.mean([medline.topic_count(dg, each) for each in lists.values()]):.1f}",
                f"{np.mean([each.metrics.score_kept for each in lists.values()]):.3f}",
            )


def star_wars():
    lists = (films.titles_found(with_films(), "star wars", **each) for each in LISTS.values())
    print_header('`search="star wars"`', *LISTS)
    for rank, titles in enumerate(zip(*lists, strict=True), start=1):
        print_row(rank, *titles)


if __name__ == "__main__":
    tables = {each.__name__: each for each in (overviews, series, actors, searches, star_wars)}
    with running:
        for name in sys.argv[1:] or tables:
            tables[name]()
