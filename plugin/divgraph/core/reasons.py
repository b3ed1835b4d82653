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
    if (originals := inputs.problem.originals) is not None:
        return [tuple(better[originals[better] == originals[each]].tolist()) for each in picks]
    most, nearest = np.zeros(len(better)), np.full(len(better), -1)
    for position in shown if len(better) else ():
        alike = inputs.scaled.column(position)[better]
        counts = alike >= ALIKE
        if inputs.similarity.has_links:
            counts |= np.isin(better, inputs.similarity.neighbours(position))
        is_nearer = counts & (alike > most * (1 + 1e-9))
        most[is_nearer], nearest[is_nearer] = alike[is_nearer], position
    return [tuple(better[nearest == position].tolist()) for position in picks]


def why_short(inputs: Inputs, picks: Sequence[int], offset: int) -> str:
    """For a list that has run out after these picks, counting those that `offset` skips."""
    candidates, originals = inputs.candidates, inputs.problem.originals
    shown, repeats = sum(position < candidates for position in inputs.seen), 0
    if originals is not None:
        listed = np.isin(originals[:candidates], originals[[*inputs.seen, *picks]])
        repeats = int(listed.sum()) - shown - len(picks)
    if capped := candidates - shown - len(picks) - repeats:
        return f"max_per_group rules out the other candidates ({capped:,})"
    counts = {"seen": shown, "repeated": repeats, "skipped by offset": min(offset, len(picks))}
    less = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    return f"too few candidates ({candidates:,}{less})"
