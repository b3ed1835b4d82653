"""DivRank (Mei, Guo and Radev, 2010): a walk in which visited nodes drain their neighbours."""

from divgraph.core.inputs import Inputs
from divgraph.core.method import Fixed, Method
from divgraph.core.walks import divrank


def start(inputs: Inputs, *, direction: str = "both") -> Method:
    return Fixed(divrank(inputs.graph, inputs.prior, direction))
