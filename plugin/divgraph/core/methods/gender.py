"""GenDeR (He, Tong, Mei and Szymanski, NIPS 2012): picks that stand for the rest.

With `relevance` it is the paper's algorithm (gender_published.py). By default, its relevance and
similarity are first prepared according to `diversity` (gender_prepared.py).
"""

from divgraph.core.inputs import Inputs
from divgraph.core.method import Method
from divgraph.core.methods.gender_prepared import prepared
from divgraph.core.methods.gender_published import Published
from divgraph.core.walks import divrank, pagerank


def start(
    inputs: Inputs,
    *,
    diversity: float = 0.5,
    relevance: str | None = None,
    w: float = 2.0,
    direction: str = "both",
) -> Method:
    if relevance is None:
        return prepared(inputs, diversity)
    if relevance == "given":
        return Published(inputs, inputs.nonnegative_scores, w)
    walk = pagerank if relevance == "pagerank" else divrank
    return Published(inputs, walk(inputs.graph, inputs.prior, direction), w)
