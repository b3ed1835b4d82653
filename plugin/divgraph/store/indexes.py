"""Candidates from full-text and vector indexes."""

import re
from collections.abc import Sequence

from divgraph.errors import InputError, unknown
from divgraph.store.candidates import Columns
from divgraph.store.runner import Index, Runner

_LUCENE_SYNTAX = re.compile(r"""[-+!(){}\[\]^"~*?:\\/&|]|(?<!\S)(?=(?:AND|OR|NOT)(?!\S))""")


def find_index(runner: Runner, name: str, kind: str) -> Index:
    """The FULLTEXT or VECTOR index on nodes with this name."""
    indexes = {index.name: index for index in runner.indexes()}
    if name not in indexes:
        fitting = (index.name for index in indexes.values() if index.kind == kind)
        raise unknown(f"{kind.lower()} index", name, fitting)
    if (found := indexes[name].kind) != kind:
        option = "search" if kind == "FULLTEXT" else "vector"
        raise InputError(
            f"{option} needs a {kind.lower()} index, but {name!r} is a {found.lower()} index."
        )
    return indexes[name]


def text_matches(runner: Runner, index: Index, text: str, count: int) -> Columns:
    """The best matches of plain words."""
    if not text.strip():
        return Columns([], [])
    return Columns(
        *runner.one(
            """
            CALL db.index.fulltext.queryNodes($index, $words, {limit: $count}) YIELD node, score
            RETURN collect(id(node)), collect(score)
            """,
            index=index.name,
            words=_LUCENE_SYNTAX.sub(r"\\\g<0>", text),
            count=count,
        )
    )


def vector_matches(runner: Runner, index: Index, vector: Sequence[float], count: int) -> Columns:
    if index.dimensions not in (None, len(vector)):
        raise InputError(
            f"vector has {len(vector)} values, but the index {index.name!r} "
            f"holds vectors of {index.dimensions}."
        )
    return Columns(
        *runner.one(
            """
            CALL db.index.vector.queryNodes($index, $count, $vector) YIELD node, score
            RETURN collect(id(node)), collect(score)
            """,
            index=index.name,
            vector=vector,
            count=count,
        )
    )
