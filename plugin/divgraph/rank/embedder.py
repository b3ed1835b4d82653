"""Turning `search` into `vector` where `index` names a vector index."""

from difflib import get_close_matches

from divgraph.embed.questions import embed_question
from divgraph.errors import InputError
from divgraph.rank.options import VECTOR, SourceOptions
from divgraph.store.runner import Index, Runner


def index_kinds(source: SourceOptions, existing: list[Index]) -> list[str]:
    """The kind of each index that the options need."""
    names = source.index or ()
    if len(names) == 2:
        return ["FULLTEXT", "VECTOR"]
    if source.vector is not None:
        return ["VECTOR"]
    kinds = {index.name: index.kind for index in existing}
    if source.embedder is not None and kinds.get(names[0]) == "FULLTEXT":
        raise InputError(f"embedder needs a vector index, but {names[0]!r} is a fulltext index.")
    # For a misspelt name, the nearest decides which kind the error suggests.
    [nearest] = names if names[0] in kinds else get_close_matches(names[0], kinds, 1) or names
    is_vector = source.embedder is not None or kinds.get(nearest) == "VECTOR"
    return ["VECTOR" if is_vector else "FULLTEXT"]


def question_vector(runner: Runner, index: Index, source: SourceOptions) -> list[float]:
    if source.vector is not None:
        return list(source.vector)
    found = embed_question(runner, index, source.search or "", source.embedder)
    vector: list[float] = VECTOR.check("What embed_query returns", found)
    if index.dimensions not in (None, len(vector)):
        raise InputError(
            f"embedder gives {len(vector)} values, but the index {index.name!r} holds vectors of "
            f"{index.dimensions}."
        )
    return vector
