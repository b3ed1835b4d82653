"""Every method on small and large arrays, with no database: python -m benchmarks.methods"""

import sys
from functools import partial

import numpy as np

from benchmarks.harness import print_header, print_row, side_by_side
from divgraph import InputError
from divgraph.core.methods import METHODS
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.similarity import Cosine, Links, SharedNeighbours, TopicCloseness

random = np.random.default_rng(0)


def power_law(nodes, count):
    """Positions whose frequencies fall with exponent 2.5: the largest hub has nodes^-⅓ of all."""
    return random.permutation(nodes)[(random.random(count) ** 3 * nodes).astype(int)]


def links(nodes, count):
    return Links.from_pairs(nodes, power_law(nodes, count), power_law(nodes, count))


def shared(nodes, count):
    return SharedNeighbours.from_pairs(nodes, power_law(nodes, count), power_law(nodes, count))


def topics(nodes, count):
    cost = np.abs(np.subtract.outer(range(count), range(count)))
    return TopicCloseness.from_topics(nodes, np.arange(nodes), power_law(count, nodes), cost)


def vectors(nodes, count):
    return Cosine(random.normal(size=(nodes, count)).astype(np.float32))


INPUTS = {
    "50 nodes, 150 links": (links, 50, 150, 10),
    "1,000 nodes, 14,000 links": (links, 1_000, 14_000, 10),
    "100,000 nodes, 1 million links": (links, 100_000, 1_000_000, 50),
    "100,000 nodes, 500,000 memberships": (shared, 100_000, 500_000, 50),
    "10,000 nodes, 300 topics": (topics, 10_000, 300, 10),
    "5,000 vectors × 384": (vectors, 5_000, 384, 10),
}


def milliseconds(method, problem, k):
    run = partial(choose, problem, SelectOptions(method=method, k=k))
    try:
        [once] = side_by_side(run, rounds=1, warm_up=int(problem.candidates <= 10_000))
    except InputError:
        return "refused"
    [seconds] = side_by_side(run) if once < 0.05 else [once]
    return f"{seconds * 1e3:.2g}" if seconds < 0.01 else f"{seconds * 1e3:,.0f}"


if __name__ == "__main__":
    problems = [
        (Problem(nodes, random.lognormal(0, 0.5, nodes), make(nodes, count)), k)
        for make, nodes, count, k in INPUTS.values()
    ]
    print_header("Milliseconds", *(f"{name}, k = {each[-1]}" for name, each in INPUTS.items()))
    for method in sys.argv[1:] or METHODS:
        print_row(f"`{method}`", *(milliseconds(method, *each) for each in problems))
