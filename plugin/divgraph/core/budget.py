"""How much score the default may give up for diversity."""

import math
from collections.abc import Iterator

from divgraph.core.greedy import Greedy

KEPT_BY_DEFAULT = 0.85


def share_kept(diversity: float) -> float:
    """All of the score at diversity 0, 85% at 0.5, and none of it at 1."""
    kept = KEPT_BY_DEFAULT * (1 - diversity)
    return kept / (kept + (1 - KEPT_BY_DEFAULT) * diversity)


def floors(run: Greedy, diversity: float) -> Iterator[float]:
    """The lowest score that each pick may have, so that a list of any length keeps its share.

    The first pick is the best-scored. No later one is spent on a score far below its rank's.
    """
    share, score = share_kept(diversity), run.scores.item
    seen = {position for position in run.seen if position < run.problem.candidates}
    plain = [score(position) for position in run.plain_order]
    slack = sum(map(score, seen)) - share * sum(plain[: len(seen)])
    if seen and slack >= 0:  # They could be an earlier page, and this list goes on from it.
        plain = plain[len(seen) :]
    else:
        # After the best-scored, or after seen nodes that stand in for it.
        plain = [score(each) for each in run.plain_order if each not in seen]
        slack = (1 - share) * max(plain, default=0)
        if not run.seen:
            yield plain.pop(0)
    for top in plain:
        lowest = min(top, max(share * top - slack, (1 - diversity) ** 2 * top))
        # Rounding must not decide for a score that lies on the floor, and zero comes last.
        yield max(lowest * (1 - 1e-12), math.ulp(0)) if share < 1 else top
        slack += score(run.picked[-1]) - share * top
