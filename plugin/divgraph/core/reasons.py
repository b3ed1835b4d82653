"""Why a list is as it is: what its picks replace, and why it is short."""

from collections.abc import Sequence

import numpy as np

from divgraph.core.arrays import best_first
from divgraph.core.inputs import Inputs

ALIKE = 0.1  # On the common scale. A fainter likeness is no reason to give a reader.


def replaced(inputs: Inputs, picks: Sequence[int]) -> list[tuple[int, ...]]:
    """For each pick, the candidates that outscore some pick but are left out, being like this one.

    Each goes to the shown node that it is most like, and the best-scored come first.
    """
    scores, shown = inputs.scores[: inputs.candidates], [*inputs.seen, *picks]
    better = best_first(scores, int((scores > scores[list(picks)].min(initial=np.inf)).sum()))
    better = better[~np.isin(better, shown)]
    most, nearest = np.zeros(len(better)), np.full(len(better), -1)
    for position in shown if len(better) else ():
        alike = inputs.scaled.column(position)[better]
        counts = alike >= ALIKE
        if inputs.similarity.has_links:
            counts |= np.isin(better, inputs.similarity.neighbours(position))
        is_nearer = counts & (alike > most * (1 + 1e-9))
        most[is_nearer], nearest[is_nearer] = alike[is_nearer], position
    return [tuple(better[nearest == position].tolist()) for position in picks]


def why_short(candidates: int, seen: Sequence[int], picked: int, offset: int) -> str:
    """For a list that has run out after `picked` picks, counting those that `offset` skips."""
    shown = sum(position < candidates for position in seen)
    if capped := candidates - shown - picked:
        return f"max_per_group rules out the other candidates ({capped:,})"
    counts = {"seen": shown, "skipped by offset": min(offset, picked)}
    less = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    return f"too few candidates ({candidates:,}{less})"
