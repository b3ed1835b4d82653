"""Print the tables of docs/methods.md: python -m benchmarks.quality [TABLE ...]"""

import sys
from functools import cache

import numpy as np

from benchmarks.harness import print_header, print_row
from benchmarks.quality import networks
from benchmarks.quality.suites import genres, searches, seeds, whole
from divgraph.core.methods import METHODS, options_of

# The default's constants were chosen on the queries at even positions, and on the whole networks.
SUITES = {
    "Cora searches (topic)": lambda: searches(networks.cora()),
    "Cora seeds (topic)": lambda: seeds(networks.cora()),
    "Netflix genres (country)": lambda: genres(networks.netflix()),
    "Netflix seeds (country)": lambda: seeds(networks.netflix()),
    "Wikidata genres (country)": lambda: genres(networks.wikidata()),
    "Wikidata seeds (country)": lambda: seeds(networks.wikidata()),
    "AAN searches (venue)": lambda: searches(networks.aan_papers()),
    "AAN seeds (venue)": lambda: seeds(networks.aan_papers()),
    "VIS searches (keywords)": lambda: searches(networks.vis()),
    "VIS seeds (keywords)": lambda: seeds(networks.vis()),
    "HepPh seeds (year)": lambda: seeds(networks.hep_ph()),
}
MAIN_SUITES = list(SUITES)[:3]
NETWORKS = {
    "Wikidata actors (country)": networks.wikidata,
    "Netflix actors (country)": networks.netflix,
    "IMDb actors (decade)": networks.cast_rated,
    "AAN papers (venue)": networks.aan_papers,
    "AAN authors (venue)": networks.aan_authors,
    "HepPh papers (year)": networks.hep_ph,
}
PUBLISHED = {"relevance": "divrank"}


@cache
def suite(name):
    return SUITES[name]()


def means(queries, k=10, **options):
    """The mean label coverage, score kept and density."""
    rankings = [query.rank(k=k, **options) for query in queries]
    measured = [
        (query.label_coverage(each.indices), each.metrics.score_kept, query.density(each.indices))
        for query, each in zip(queries, rankings, strict=True)
    ]
    return np.mean(measured, axis=0)


def control(queries, k=10):
    return np.mean([query.label_coverage(each) for query in queries for each in query.controls(k)])


def shares(*values):
    return " / ".join(f"{value:.3f}" for value in values)


def default():
    print_header(
        "Queries (hidden label)", "Labels, top k", "Labels, control", "Labels, default",
        "Score kept", "Density, top k", "Density, default",
    )  # fmt: skip

    def row(queries):
        top_labels, _, top_density = means(queries, method="top")
        labels, kept, density = means(queries)
        return top_labels, control(queries), labels, kept, top_density, density

    rows = {name: row(suite(name)) for name in SUITES}
    rows["**Mean**"] = np.mean(list(rows.values()), axis=0)
    rows["**Mean, held-out half**"] = np.mean([row(suite(name)[1::2]) for name in SUITES], axis=0)
    for name, values in rows.items():
        print_row(name, *map(shares, values))


def whole_networks():
    print_header(
        "Network (hidden label)", "k", "Covered: PageRank / default",
        "Labels: PageRank / control / default", "Score kept", "Density: PageRank / default",
    )  # fmt: skip
    for name, network in NETWORKS.items():
        query = whole(network())
        for k in (10, 50):
            ranking = query.rank(k=k)
            top, picks, metrics = (
                query.rank(k=k, method="top").indices,
                ranking.indices,
                ranking.metrics,
            )
            print_row(
                name,
                k,
                f"{query.covered(top):,} / {query.covered(picks):,}",
                shares(query.label_coverage(top), control([query], k), query.label_coverage(picks)),
                shares(metrics.score_kept),
                shares(query.density(top), query.density(picks)),
            )


def paper():
    """The GenDeR paper's three experiments at k = 50: covered / labels / density."""
    out = {"direction": "out"}
    rankers = {
        "PageRank": {"method": "top"},
        "DivRank": {"method": "divrank"},
        "Manifold ranking": {"method": "manifold"},
        "GCD": {"method": "gcd"},
        "GenDeR as published": PUBLISHED,
        "PageRank, directed": {"method": "top", **out},
        "DivRank, directed": {"method": "divrank", **out},
        "GenDeR as published, directed": PUBLISHED | out,
        "Default": {},
    }
    names = "Wikidata actors (country)", "AAN papers (venue)", "AAN authors (venue)"
    queries = [whole(NETWORKS[name]()) for name in names]

    def cell(query, options):
        if query.network.through and "direction" in options:
            return ""
        ranking = query.rank(k=50, **options)
        measured = shares(query.label_coverage(ranking.indices), query.density(ranking.indices))
        return f"{query.covered(ranking.indices):,} / {measured}"

    print_header("Covered / labels / density", *names)
    for ranker, options in rankers.items():
        print_row(ranker, *(cell(query, options) for query in queries))


def methods():
    print_header("Labels / score kept / density", *MAIN_SUITES)
    rankers = {f"`{method}`": {"method": method} for method in METHODS}
    rankers |= {f'`relevance="{each}"`': {"relevance": each} for each in ("given", "divrank")}
    for ranker, options in rankers.items():
        print_row(ranker, *(shares(*means(suite(name), **options)) for name in MAIN_SUITES))


def diversity():
    steps = 0, 0.1, 0.25, 0.5, 0.75, 0.9, 1
    queries = [query for name in MAIN_SUITES for query in suite(name)]
    print_header("Score kept / density at `diversity`", *steps)
    for method in (each for each in METHODS if "diversity" in options_of(each)):
        curve = (means(queries, method=method, diversity=step)[1:] for step in steps)
        print_row(f"`{method}`", *(shares(*point) for point in curve))


if __name__ == "__main__":
    tables = {each.__name__: each for each in (default, whole_networks, paper, methods, diversity)}
    for name in sys.argv[1:] or tables:
        tables[name]()
