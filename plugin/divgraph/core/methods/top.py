"""The plain top k, as a baseline."""

from divgraph.core.greedy import Greedy


def pick(run: Greedy) -> None:
    run.take(run.scores)
