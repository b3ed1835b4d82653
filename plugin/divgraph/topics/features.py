"""The features of documents in the database: their own, and those of the documents they link to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from divgraph.base.batching import batched, slices
from divgraph.store import nodes
from divgraph.store.runner import Runner
from divgraph.store.topics import documents
from divgraph.store.topics.options import ModelOptions
from divgraph.store.values import is_missing
from divgraph.taxem.projection import Matrix
from divgraph.topics.encoders import Describe, Encoder, unit_rows


def read_values(runner: Runner, options: ModelOptions, ids: Sequence[int]) -> list[Any]:
    """Each document's text or vector."""
    values: list[Any] = []
    for batch in batched(ids, documents.BATCH):
        columns = [nodes.long_values_of(runner, batch, source) for source in options.sources]
        values += map(_joined, *columns) if len(columns) > 1 else columns[0]
    return values


def _joined(*texts: Any) -> Any:
    """The texts as one, or else the value that is no text, for the encoder to refuse."""
    present = [text for text in texts if not is_missing(text)]
    non_texts = [value for value in present if not isinstance(value, str)]
    return non_texts[0] if non_texts else " ".join(present)


def describer(runner: Runner, options: ModelOptions, ids: Sequence[int]) -> Describe:
    return lambda position: f"The {options.source} of {nodes.describe(runner, ids[position])}"


def read_features(
    runner: Runner, options: ModelOptions, encoder: Encoder, ids: Sequence[int]
) -> Matrix:
    return with_links(runner, options, encoder, ids, _encoded(runner, options, encoder, ids))


def with_links(
    runner: Runner, options: ModelOptions, encoder: Encoder, ids: Sequence[int] | None, own: Matrix
) -> Matrix:
    """Append to each row of `own` the sum of its linked documents' rows, scaled to length 1.

    Without `ids` the documents are not in the database, so they have no links and get zeros.
    """
    if options.relationship is None:
        return own
    positions, linked = documents.links(runner, options, ids or [])
    distinct, columns = np.unique(linked, return_inverse=True)
    links = sparse.csc_array(
        (np.ones(len(positions)), (positions, columns)), shape=(own.shape[0], len(distinct))
    )
    total = sparse.csr_array(own.shape) if sparse.issparse(own) else np.zeros(own.shape)
    for batch in slices(len(distinct), documents.BATCH):
        total += links[:, batch] @ _encoded(runner, options, encoder, distinct[batch].tolist())
    halves = [own, unit_rows(total)]
    return sparse.hstack(halves, format="csr") if sparse.issparse(own) else np.hstack(halves)


def _encoded(runner: Runner, options: ModelOptions, encoder: Encoder, ids: Sequence[int]) -> Matrix:
    return encoder.encode(read_values(runner, options, ids), describer(runner, options, ids))
