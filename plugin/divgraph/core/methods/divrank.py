"""DivRank (Mei, Guo and Radev, 2010): a walk in which visited nodes drain their neighbours."""

from divgraph.core.greedy import Greedy
from divgraph.core.walks import divrank


def pick(run: Greedy, *, direction: str = "both") -> None:
    run.take(divrank(run.graph, run.prior, direction))
