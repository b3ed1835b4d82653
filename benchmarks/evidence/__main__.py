"""Multi-hop retrieval through Neo4j: python -m benchmarks.evidence [quality] [timing]"""

import logging
import sys
from itertools import cycle

import divgraph
from benchmarks.evidence import peers
from benchmarks.evidence.corpus import SETS, Corpus
from benchmarks.evidence.ours import K, ranker
from benchmarks.harness import print_header, print_row, scratch_server, side_by_side
from benchmarks.judged.measures import interval

MORE_PASSAGES = 100_000
OURS = {
    "`evidence`, hybrid": {},
    "`evidence`, vectors alone": {"words": False},
    "`evidence`, words alone": {"vectors": False},
}


def retrievers(connection, dg, corpus):
    return {
        "Plain vector search": ranker(dg, corpus, words=False, method="top"),
        "Plain full-text search": ranker(dg, corpus, vectors=False, method="top"),
        "Plain hybrid search": ranker(dg, corpus, method="top"),
        "neo4j-graphrag's HybridRetriever": peers.hybrid_retriever(dg.driver, corpus),
        "LangChain's Neo4jVector with MMR": peers.langchain_mmr(connection, corpus),
        "Personalised PageRank from the hits": peers.pagerank(dg, corpus),
        "`evidence`, hybrid, without links": ranker(dg, corpus, through=None),
        "`evidence`, vectors alone, without links": ranker(dg, corpus, words=False, through=None),
        **{name: ranker(dg, corpus, **options) for name, options in OURS.items()},
    }


def quality(connection, dg, corpus_of):
    columns = {
        title + suffix: corpus_of(name, copies)
        for copies, suffix in [(1, ""), (3, ", tripled")]
        for name, title in SETS.items()
    }
    rows = {}
    for corpus in columns.values():
        for name, retrieve in retrievers(connection, dg, corpus).items():
            rows.setdefault(name, []).append(corpus.complete(retrieve))
    print_header(f"All evidence among {K}", *columns)
    for name, cells in rows.items():
        print_row(
            name,
            *("{:.2f} ({:.2f} to {:.2f})".format(each.mean(), *interval(each)) for each in cells),
        )
    halves = ["tuning half", "other half"]
    print_header("", *(f"{title}, {half}" for title in SETS.values() for half in halves))
    for name in OURS:
        print_row(name, *(f"{each[at::2].mean():.2f}" for each in rows[name][:2] for at in (0, 1)))


def timing(connection, dg, corpus_of):
    corpus = corpus_of("musique", 1)
    print_header("Median ms a call", "HybridRetriever", *OURS)
    print_row("MuSiQue", *timed(dg, corpus))
    print_row("MuSiQue, tripled", *timed(dg, corpus_of("musique", 3)))
    corpus.add_passages(dg.driver, MORE_PASSAGES)
    print_row(f"With {MORE_PASSAGES:,} more passages", *timed(dg, corpus))


def timed(dg, corpus):
    def asking(retrieve):
        questions = cycle(corpus.questions)
        return lambda: retrieve(next(questions))

    ours = (ranker(dg, corpus, **options) for options in OURS.values())
    calls = map(asking, [peers.hybrid_retriever(dg.driver, corpus), *ours])
    theirs, *others = side_by_side(*calls, rounds=300, warm_up=300)
    return f"{theirs * 1e3:.1f}", *(f"{each * 1e3:.1f} ({each / theirs:.1f}×)" for each in others)


def main(tables):
    logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)
    with scratch_server() as connection, connection.driver() as driver:
        loaded = {}

        def corpus_of(*key):
            if key not in loaded:
                loaded[key] = Corpus(*key).load(driver)
            return loaded[key]

        for table in quality, timing:  # In this order, as timing adds passages.
            if not tables or table.__name__ in tables:
                table(connection, divgraph.DivGraph(driver), corpus_of)


if __name__ == "__main__":
    main(sys.argv[1:])
