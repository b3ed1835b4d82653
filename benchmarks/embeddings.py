"""MMR, DPP and the default on embeddings, beside pyversity: python -m benchmarks.embeddings"""

from functools import partial

import numpy as np
import pyversity

import divgraph
from benchmarks.harness import print_header, print_row, side_by_side

SIZES = (100, 384, 10), (1_000, 768, 20), (10_000, 768, 100)


def search_results(count, dimensions):
    """Vectors in clusters around a query, scored by their cosine to it and scaled to at most 1."""
    random = np.random.default_rng(0)
    query = random.normal(size=dimensions)
    centres = random.uniform(0.3, 1, (count // 10, 1)) * query
    centres += random.normal(size=centres.shape)
    vectors = random.choice(centres, count) + 0.7 * random.normal(size=(count, dimensions))
    scores = vectors @ query / np.linalg.norm(vectors, axis=1)
    return vectors.astype(np.float32), scores / scores.max()


def unrelated(count, dimensions):
    """Random vectors with random scores."""
    random = np.random.default_rng(0)
    scores = random.random(count)
    return random.normal(size=(count, dimensions)).astype(np.float32), scores / scores.max()


def compare(method, make, count, dimensions, k):
    vectors, scores = make(count, dimensions)
    ours = partial(divgraph.select, scores, embeddings=vectors, k=k, method=method)
    # pyversity has no facility location, so that stands beside its best method on judged data.
    strategy = "dpp" if method == "facility" else method
    theirs = partial(pyversity.diversify, vectors, scores, k, strategy=strategy)
    same = ours().indices == theirs().indices.tolist()
    own, peer = side_by_side(ours, theirs, rounds=max(15, 50_000 // count))
    print_row(
        method,
        f"{count:,} × {dimensions}, k = {k}",
        make.__name__.replace("_", " "),
        f"{own * 1e3:.3g} ms",
        f"{peer * 1e3:.3g} ms",
        f"{peer / own:.1f}×",
        "yes" if same else "no",
    )


if __name__ == "__main__":
    print_header("Method", "Size", "Vectors", "divgraph", "pyversity", "Speed-up", "Same picks")
    for method in ("mmr", "dpp", "facility"):
        for size in SIZES:
            for make in (search_results, unrelated):
                compare(method, make, *size)
