"""Which passages are copies of each other, but for light edits."""

from collections.abc import Callable

import numpy as np

from divgraph.core.arrays import Floats, Positions
from divgraph.core.similarity.centred import SAME
from divgraph.core.words import Words

# Two passages repeat each other if they share this much of their words and have this cosine.
OVERLAP, COSINE = 0.6, 0.9
OVERLAP_ALONE = 0.8  # Where one has no vector. Where one has no text, the cosine must be SAME.
FEW_WORDS = 3  # Fewer are a name, and no text.


def originals(words: Words, vectors_of: Callable[[Positions], Floats] | None) -> Positions:
    """For each passage, the first of those that it repeats, or else itself.

    `vectors_of` gives a row for each of some passages, of zeros for one that has no vector. It is
    asked only about those that their words leave in doubt.
    """
    overlaps, first = words.overlaps, np.arange(len(words.sizes))
    is_bare, is_close = words.sizes < FEW_WORDS, overlaps >= OVERLAP
    if not (is_close.any() or is_bare.any()):
        return first
    repeats = overlaps >= OVERLAP_ALONE
    if vectors_of is not None:
        doubted = np.flatnonzero(is_bare | is_close.any(axis=0) | is_close.any(axis=1))
        if len(doubted) > 1:
            vectors, pairs = vectors_of(doubted), np.ix_(doubted, doubted)
            lengths = np.linalg.norm(vectors, axis=1)
            products = np.outer(lengths, lengths)
            cosines = vectors @ vectors.T / np.where(products > 0, products, 1)
            either_bare = is_bare[doubted, None] | is_bare[doubted]
            confirmed = np.where(
                either_bare, cosines >= SAME, is_close[pairs] & (cosines >= COSINE)
            )
            repeats[pairs] = np.where(products > 0, np.tril(confirmed, -1), repeats[pairs])
    for position in np.flatnonzero(repeats.any(axis=1)).tolist():
        first[position] = first[repeats[position].argmax()]
    return first
