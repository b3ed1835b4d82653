"""Measures of a list against judgements, and how sure their means are.

`relevant` has a row for each result and a column for each subtopic, and is true where people judged
the result to be about the subtopic. `picks` are row numbers, in the list's order.
"""

import numpy as np


def alpha_ndcg(relevant, picks, k=10, alpha=0.5):
    """α-nDCG@k (Clarke et al., SIGIR 2008). Each repeat of a subtopic is worth 1 − α of the last.

    The ideal list is found greedily, as is usual, so a list may on rare occasions pass 1.
    """
    relevant = np.asarray(relevant, bool)
    ideal = _alpha_dcg(relevant[_greedy_ideal(relevant, k, alpha)], alpha)
    return _alpha_dcg(relevant[list(picks)[:k]], alpha) / ideal


def subtopic_recall(relevant, picks, k=10):
    """Of the subtopics that have any result, the share in the list (Zhai et al., SIGIR 2003)."""
    relevant = np.asarray(relevant, bool)
    return relevant[list(picks)[:k]].any(axis=0).sum() / relevant.any(axis=0).sum()


def interval(values, draws=10_000):
    """The 95% bootstrap interval of the mean. The same values give the same interval."""
    resampled = np.random.default_rng(0).choice(values, (draws, len(values)))
    return tuple(np.quantile(resampled.mean(axis=1), [0.025, 0.975]))


def _alpha_dcg(listed, alpha):
    repeats = listed.cumsum(axis=0) - listed
    gains = (listed * (1 - alpha) ** repeats).sum(axis=1)
    return (gains / np.log2(np.arange(len(gains)) + 2)).sum()


def _greedy_ideal(relevant, k, alpha):
    worth, picks = np.ones(relevant.shape[1]), []
    for _ in range(min(k, len(relevant))):
        gains = relevant @ worth
        gains[picks] = -1
        picks.append(gains.argmax())
        worth[relevant[picks[-1]]] *= 1 - alpha
    return picks
