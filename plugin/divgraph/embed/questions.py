"""A question's vector for a vector index, by the model that filled the index."""

import logging
from typing import Any

from divgraph.embed.model import Model, load, load_same
from divgraph.embed.operation import prefixes_of
from divgraph.embed.survey import is_foreign
from divgraph.embed.switching import check_finished
from divgraph.errors import InputError
from divgraph.store import embeddings, vectors
from divgraph.store.bolt import DriverRunner
from divgraph.store.runner import Index, Runner

log = logging.getLogger("divgraph")


def embed_question(runner: Runner, index: Index, question: str, embedder: Any) -> Any:
    """`embedder` is None, a model's name, or an object with `embed_query`."""
    if not isinstance(runner, DriverRunner):
        raise InputError(
            f"{index.name!r} is a vector index, and procedures load no model to embed search. "
            "Give the question's vector as vector."
        )
    if not question.strip():
        raise InputError(f"search is empty, so it has no vector to look up in {index.name!r}.")
    if not isinstance(embedder, str | None):
        return embedder.embed_query(question)
    model = _model_for(runner, index, embedder)
    vector, is_cut = model.embed_question(question)
    if is_cut:
        log.warning(
            f"search is longer than the model's {model.settings.window:,} tokens, "
            f"so only its start is looked up in {index.name!r}."
        )
    return vector.tolist()


def _model_for(runner: Runner, index: Index, name: str | None) -> Model:
    labels = index.labels or []
    record = embeddings.find(runner, labels[0], index.properties[0]) if len(labels) == 1 else None
    if record is None:
        if name is None:
            raise InputError(
                f"{index.name!r} is a vector index that embed did not fill, so its model is not "
                "known. Give embedder: that model's name, or an object with embed_query. "
                "Or give the question's vector as vector."
            )
        return load(name)
    check_finished(record)
    if name not in (None, record.model):
        raise InputError(
            f"embedder is {name!r}, but the vectors in {index.name!r} are by {record.model!r}. "
            "Leave embedder out."
        )
    # The record outlasts its vectors if the user fills the property anew.
    if any(is_foreign(node, record) for node in vectors.sample(runner, record)):
        raise InputError(
            f"{index.name!r} holds vectors that embed did not write with {record.model!r}. "
            "Embed again with replace, or give vector, or as embedder an object with embed_query."
        )
    return load_same(record.model, prefixes_of(record), record.fingerprint)
