"""Reading what makes nodes alike, and putting its parts together."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from divgraph.base.batching import slices
from divgraph.core.arrays import Floats
from divgraph.core.similarity import (
    Blend,
    Cosine,
    Links,
    SharedNeighbours,
    Similarity,
    TopicCloseness,
)
from divgraph.errors import InputError
from divgraph.rank.options import LinkOptions, Part
from divgraph.store import adjacency, nodes
from divgraph.store.names import require
from divgraph.store.ownership import LABELED_AS
from divgraph.store.relationships import WAYS, Direction, Ids, Pairs, Pattern
from divgraph.store.runner import Runner
from divgraph.store.values import as_vector, brief_or_missing, is_missing

VECTORS_PER_BATCH = 200
MAX_VECTOR_VALUES = 1_000_000_000


class Similarities(NamedTuple):
    """As a `Problem` takes them."""

    similarity: Similarity | None = None
    blend: Blend | None = None


def assemble(links: LinkOptions, ids: Ids, read: Mapping[Part, Pairs | Similarity]) -> Similarities:
    """From each part's similarity or, for links, its pairs."""
    parts = [
        (weight, _of_pairs(part, ids, each) if isinstance(each := read[part], Pairs) else each)
        for part, weight in links.parts().items()
    ]
    if len(parts) < 2:
        return Similarities(parts[0][1] if parts else None)
    if links.is_blend:
        return Similarities(Blend(parts))
    pairs = Pairs.join([each for each in read.values() if isinstance(each, Pairs)])
    return Similarities(_of_pairs(next(iter(read)), ids, pairs), Blend(parts))


def _of_pairs(part: Part, ids: Ids, pairs: Pairs) -> Similarity:
    """From pairs of positions in `ids` or, with `through`, of a position and a neighbour's id."""
    if part.option == "relationship":
        return Links.from_pairs(len(ids), *pairs)
    near, far, _ = pairs.keep(ids[pairs.near] != pairs.far)  # A node is not its own neighbour.
    return SharedNeighbours.from_pairs(len(ids), near, far)


def way_and_type(name: str) -> tuple[Direction, str]:
    incoming, outgoing = name.startswith("<"), name.endswith(">")
    direction: Direction = "both" if incoming == outgoing else "in" if incoming else "out"
    return direction, name.removeprefix("<").removesuffix(">")


class SimilarityReader:
    """Names are checked only where the data gives no proof of them, which spares a round trip."""

    def __init__(self, runner: Runner, links: LinkOptions, label: str | None) -> None:
        self._runner, self._links, self._label = runner, links, label
        self._patterns: dict[Part, Pattern] = {}

    def read(self, ids: Ids, expect_hubs: bool) -> Similarities:
        parts = {part: self._read(part, ids, expect_hubs) for part in self._links.parts()}
        return assemble(self._links, ids, parts)

    def check_size(self, label: str) -> None:
        """Refuse, before they are read, more relationships of the label than the limit."""
        parts = [part for part in self._links.parts() if part.option in ("relationship", "through")]
        counts = (adjacency.count_from(self._runner, label, self._pattern(each)) for each in parts)
        adjacency.check_relationship_count(sum(counts))

    def network(self, ids: Ids) -> tuple[Pairs, dict[Part, Pairs]]:
        """For a snapshot: each relationship from start to end, and those that each part reads.

        They go by positions in `ids`. Other nodes that `through` reaches get the positions after.
        """
        runner, links = self._runner, self._links
        ways = {name: way_and_type(name) for name in links.through or ()}
        types = dict.fromkeys(name for _, name in ways.values())
        require(runner, "relationship type", *types)
        read = {
            (name, way): adjacency.neighbours_of(
                runner, Pattern((name,), way).guarded_if_needed(runner), ids
            )
            for name in types
            for way in WAYS
        }
        known = pd.Index(pd.unique(np.concatenate([ids, *(each.far for each in read.values())])))
        walked, compared = [], {}
        for (name, way), found in read.items():
            pairs = read[name, way] = found._replace(
                far=known.get_indexer(found.far).astype(np.int32)
            )
            walked.append(pairs if way == "out" else pairs.keep(pairs.far >= len(ids)).reversed())
        for spelling, (direction, name) in ways.items():
            both = [read[name, way] for way in Pattern((name,), direction).ways]
            compared[Part("through", spelling)] = Pairs.join(both)
        for name in links.relationship or ():
            part = Part("relationship", name)
            pairs = self._proven(part, adjacency.all_links_among(runner, self._pattern(part), ids))
            compared[part] = pairs
            if name not in types:
                walked.append(pairs._replace(weights=None) if types else pairs)
        return Pairs.join(walked), {part: compared[part] for part in links.parts()}

    def _read(self, part: Part, ids: Ids, expect_hubs: bool) -> Pairs | Similarity:
        runner = self._runner
        if part.option == "embedding":
            return Cosine(self._vectors(ids, part.name))
        if part.option == "topics":
            from divgraph.store.topics.labels import topics_of

            return TopicCloseness.from_topics(len(ids), *topics_of(runner, part.name, ids.tolist()))
        pattern = self._pattern(part)
        if part.option == "through":
            return self._proven(part, adjacency.neighbours_of(runner, pattern, ids))
        return self._proven(part, adjacency.links_among(runner, pattern, ids, expect_hubs))

    def _pattern(self, part: Part) -> Pattern:
        if part.option == "relationship":
            # Both ends are candidates, so only a label from a topic model can be divgraph's own.
            return Pattern((part.name,), "out", self._links.weight, part.name == LABELED_AS)
        if part not in self._patterns:
            direction, name = way_and_type(part.name)
            self._patterns[part] = Pattern((name,), direction).guarded_if_needed(self._runner)
        return self._patterns[part]

    def _proven(self, part: Part, pairs: Pairs) -> Pairs:
        """The pairs, once the names that they do not prove have been checked."""
        if not len(pairs.near):
            pattern = self._pattern(part)
            require(self._runner, "relationship type", *pattern.types)
            require(self._runner, "property", pattern.weight)
            if part.option == "relationship" and self._label is not None:
                adjacency.check_joins(self._runner, self._label, part.name)
        return pairs

    def _vectors(self, ids: Ids, name: str) -> Floats:
        # The first candidate that nobody has deleted meanwhile sets the length.
        values = ((id, nodes.checked_values(self._runner, [id], name)[0]) for id in map(int, ids))
        present = (
            each for id, each in values if not is_missing(each) or nodes.describe(self._runner, id)
        )
        length = len(as_vector(next(present, None)))
        if len(ids) * length > MAX_VECTOR_VALUES:
            raise InputError(
                f"embedding: {len(ids):,} vectors of {length:,} values are past the limit of "
                f"{MAX_VECTOR_VALUES:,} values. Narrow the candidates with where or pool."
            )
        vectors = np.zeros((len(ids), length))

        def fill(runner: Runner, rows: slice) -> None:
            batch = ids[rows].tolist()
            for place, value in enumerate(nodes.values_of(runner, batch, name)):
                vector = as_vector(value)
                if len(vector) == length and np.isfinite(vector).all():
                    vectors[rows.start + place] = vector
                elif node := nodes.describe(runner, batch[place]):
                    raise InputError(f"embedding: the {name} of {node} {_flaw(value, length)}.")

        self._runner.map(fill, slices(len(ids), VECTORS_PER_BATCH))
        return vectors


def _flaw(value: Any, length: int) -> str:
    vector = as_vector(value)
    if np.isfinite(vector).all():
        return f"has {len(vector)} values, where the first candidate's has {length}"
    if len(vector) == 1:
        return f"must be a list of finite numbers, but is {brief_or_missing(value)}"
    position = np.isfinite(vector).argmin()
    return f"has {vector[position]} at position {position}"
