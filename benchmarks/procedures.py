"""What a procedure call costs, beside the Python call and a bare round trip, on cit-HepPh."""

import random

from benchmarks.harness import DATA, print_header, print_row, scratch_server, side_by_side
from divgraph import DivGraph
from divgraph_loaders import load

CALLS = 1_000
ONE_CALL = """
    CALL divgraph.rank.stream({candidates: $candidates, relationship: 'CITES', k: 10})
    YIELD node, score RETURN elementId(node), properties(node), score
    """
# The lists are stored beforehand, so that the statement is timed and not its parameters.
MANY_CALLS = """
    MATCH (list:List)
    WITH [(list)-[hit:HIT]->(paper) | {node: paper, score: hit.score}] AS hits
    CALL divgraph.rank.stream({candidates: hits, relationship: 'CITES', k: 10})
    YIELD node RETURN count(node)
    """


def neighbourhoods(driver, count, size):
    """Lists of papers near a random one, with random scores: linked as a search's hits are."""
    draw = random.Random(size)
    links = driver.execute_query(
        "MATCH (a:Paper) WITH a ORDER BY a.id "
        "RETURN elementId(a), COLLECT { MATCH (a)--(b:Paper) RETURN elementId(b) ORDER BY b.id }"
    )
    neighbours = dict(map(tuple, links.records))
    papers = list(neighbours)
    while count:
        found = [draw.choice(papers)]
        for position in range(size):
            if position < len(found) < size:
                found = list(dict.fromkeys(found + neighbours[found[position]]))
        if len(found) >= size:
            count -= 1
            yield [{"node": paper, "score": draw.random()} for paper in found[:size]]


def compare_with_python(driver, session):
    print_header("Candidates", "Python, ms", "Procedure, ms", "Ratio")
    for size in (50, 1_000, 5_000):
        [candidates] = neighbourhoods(driver, 1, size)

        def in_python(candidates=candidates):
            ranking = DivGraph(driver).rank(candidates=candidates, relationship="CITES", k=10)
            return [pick.element_id for pick in ranking]

        def in_cypher(candidates=candidates):
            return session.run(ONE_CALL, candidates=candidates).value()

        assert in_python() == in_cypher()
        python, cypher = side_by_side(in_python, in_cypher, rounds=40, warm_up=40)
        print_row(
            f"{size:,}", f"{python * 1e3:.1f}", f"{cypher * 1e3:.1f}", f"{cypher / python:.2f}"
        )


def compare_with_round_trips(driver, session):
    session.run(
        """
        UNWIND $lists AS hits
        CREATE (list:List)
        WITH list, hits UNWIND hits AS hit
        MATCH (paper) WHERE elementId(paper) = hit.node
        CREATE (list)-[:HIT {score: hit.score}]->(paper)
        """,
        lists=list(neighbourhoods(driver, CALLS, 50)),
    ).consume()

    def procedures():
        assert session.run(MANY_CALLS).value() == [10 * CALLS]

    def repeated(call):
        return lambda: [call() for _ in range(CALLS)]

    each, *bare = side_by_side(
        procedures,
        repeated(lambda: driver.execute_query("RETURN 1")),
        repeated(lambda: session.run("RETURN 1").value()),
        rounds=5,
    )
    print_header("`RETURN 1` by", "`RETURN 1`, ms", f"Each of {CALLS:,} calls of 50, ms", "Ratio")
    for name, seconds in zip(("`driver.execute_query`", "`session.run`"), bare, strict=True):
        milliseconds = (f"{total / CALLS * 1e3:.2f}" for total in (seconds, each))
        print_row(name, *milliseconds, f"{each / seconds:.1f}")


def main():
    with scratch_server() as connection, connection.driver() as driver:
        load(driver, "edges", DATA / "citations" / "cit-HepPh.txt.gz", label="Paper", type="CITES")
        with driver.session() as session:
            compare_with_python(driver, session)
            compare_with_round_trips(driver, session)


if __name__ == "__main__":
    main()
