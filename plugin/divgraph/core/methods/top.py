"""The plain top k, as a baseline."""

from divgraph.core.inputs import Inputs
from divgraph.core.method import Fixed, Method


def start(inputs: Inputs) -> Method:
    return Fixed(inputs.scores)
