"""A stored model's prototypes in two dimensions, coloured by branch."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.manifold import TSNE, smacof

from divgraph.errors import needs_extra
from divgraph.store.runner import Database, Runner
from divgraph.store.topics.taxonomy import Topic, read_taxonomy
from divgraph.taxem.projection import Floats, squared_distances
from divgraph.topics.model import load

with needs_extra("plot"):
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.text import Text

MAX_NAMED_TOPICS = 60


def plot(database: Database, name: str) -> Figure:
    def read(runner: Runner) -> tuple[Floats, list[list[Topic]]]:
        stored, model, topics = load(runner, name)
        topic_at, hierarchy = read_taxonomy(runner, stored.options, topics.tolist())
        return model.projection.prototypes, [hierarchy.lineage(topic_at[id]) for id in topics]

    prototypes, lineages = database.read(read)
    # A topic's branch is its ancestor just below the levels that all topics share.
    trunk = sum(len(set(level)) == 1 for level in zip(*lineages, strict=False))
    branches = [lineage[: trunk + 1][-1].title for lineage in lineages]
    figure = _draw(name, prototypes, [lineage[-1].title for lineage in lineages], branches)
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # Names with dollar signs stay text.
    return figure


def _in_two_dimensions(prototypes: Floats) -> Floats:
    # The two widest directions alone would pile most branches on one spot. So t-SNE sets the
    # branches apart, and stress scaling then restores the distances within and between them.
    neighbourhoods = TSNE(perplexity=min(30, len(prototypes) / 3), init="random", random_state=0)
    start = neighbourhoods.fit_transform(prototypes).astype(float)
    distances = squared_distances(prototypes, prototypes)
    points: Floats = smacof(distances, init=start, n_init=1, max_iter=30)[0]
    return points


def _draw(title: str, prototypes: Floats, names: Sequence[str], branches: Sequence[str]) -> Figure:
    points = _in_two_dimensions(prototypes)
    figure = Figure(figsize=(11, 7), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    axes.set_title(f"The prototypes of {title}", loc="left")
    colours = [colormaps["tab20"](shade) for shade in (*range(0, 20, 2), *range(1, 20, 2))]
    largest = [branch for branch, _ in Counter(branches).most_common(len(colours))]
    others = ~np.isin(branches, largest)
    axes.scatter(*points[others].T, color="black", marker=".")
    marks = [
        axes.scatter(*points[np.equal(branches, branch)].T, color=colour)
        for branch, colour in zip(largest, colours, strict=False)
    ]
    figure.legend(marks, largest, loc="outside right center", frameon=False, fontsize=9)
    if len(names) <= MAX_NAMED_TOPICS:
        for name, point in zip(names, points, strict=True):
            axes.annotate(name, point, (5, 3), textcoords="offset points", fontsize=8)
    return figure
