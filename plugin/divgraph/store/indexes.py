"""Candidates from full-text and vector indexes. Fewer matches than asked for means no more."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from divgraph.base.batching import slices
from divgraph.base.spelling import unknown
from divgraph.core.arrays import Floats
from divgraph.errors import InputError
from divgraph.store.candidates import Columns
from divgraph.store.names import any_of, quoted
from divgraph.store.nodes import BATCH, EACH_NODE, USERS_ID
from divgraph.store.runner import LANGUAGE, Index, Runner
from divgraph.store.values import ROW_VALUES, as_columns, collected

MAX_CLAUSES = 1_024  # Lucene's limit. Each word makes a clause for each indexed property.
FEW_WORDS = 6  # In a longer search, no hit is expected to have every word.

_LUCENE_SYNTAX = re.compile(r"""[-+!(){}\[\]^"~*?:\\/&|]|(?<!\S)(?=(?:AND|OR|NOT)(?!\S))""")
# At least as many as an analyser makes: in some scripts each character is a word.
_TERM = re.compile(r"[A-Za-z]{1,255}|[0-9]{1,255}|\S")
_WORD = re.compile(r"""[^\s"\\/,;:!?()\[\]-]+""")
_BEST = "WITH node, score ORDER BY score DESC, id(node) LIMIT $count"


def find_indexes(
    existing: Sequence[Index], names: Sequence[str], kinds: Sequence[str]
) -> dict[str, Index]:
    """For each kind, FULLTEXT or VECTOR, the index on nodes among as many names in any order."""
    indexes = {index.name: index for index in existing}

    def fit(names: Sequence[str]) -> int:
        pairs = zip(names, kinds, strict=True)
        return sum(name in indexes and indexes[name].kind == kind for name, kind in pairs)

    ordered = max(names, names[::-1], key=fit)
    return {kind: _checked(indexes, name, kind) for name, kind in zip(ordered, kinds, strict=True)}


def _checked(indexes: Mapping[str, Index], name: str, kind: str) -> Index:
    if name not in indexes:
        fitting = (index.name for index in indexes.values() if index.kind == kind and index.labels)
        raise unknown(f"{kind.lower()} index", name, fitting)
    index, option = indexes[name], "search" if kind == "FULLTEXT" else "vector"
    if index.labels is None:
        raise InputError(f"{option} needs an index on nodes, but {name!r} is on relationships.")
    if index.kind != kind:
        raise InputError(
            f"{option} needs a {kind.lower()} index, but {name!r} is a {index.kind.lower()} index."
        )
    return index


def lucene_queries(index: Index, text: str) -> list[str]:
    """Plain words in Lucene's syntax, in as many queries as its limit calls for."""
    return list(map(_escaped, _pieces(text, max(MAX_CLAUSES // len(index.properties), 1))))


def text_matches(runner: Runner, index: Index, text: str, count: int) -> Columns:
    """The best matches of plain words."""
    pieces = lucene_queries(index, text)
    if not pieces:
        return Columns([], [])
    search = "CALL db.index.fulltext.queryNodes($index, {}) YIELD node, score"
    if len(pieces) == 1:
        limited = search.format("$words, {limit: $count}")
        found = _hits(runner, limited, count, index=index.name, words=pieces[0])
        # Neo4j drops deleted and forbidden nodes after the limit, so a short answer proves nothing.
        if len(found.ids) == count:
            return found
    # A node's score is a sum over the words, so it is a sum over the pieces too.
    summed = f"""
        UNWIND $pieces AS words {search.format("words")}
        WITH node, sum(score) AS score {_BEST}
        """
    return _hits(runner, summed, count, index=index.name, pieces=pieces)


def matches_by_word(runner: Runner, index: Index, text: str, count: int) -> list[list[int]]:
    """For each word of a short search, ids among which are all of its best matches that have it.

    Requiring a word changes no score, so they are the best matches of a query that does. A word
    that the index's analyser drops, such as a stop word, counts as being in all of them.
    """
    words = {word.casefold(): word for word in _WORD.findall(text)}.values()
    clauses = (len(_TERM.findall(text)) + 1) * len(index.properties)
    if not 1 < len(words) <= FEW_WORDS or clauses > MAX_CLAUSES:
        return []
    # As a phrase, which holds together a word that the analyser splits. ^0 adds nothing to a score.
    queries = [f'+"{word}"^0 {_escaped(text)}' for word in words]
    search = "CALL db.index.fulltext.queryNodes($index, words{}) YIELD node RETURN id(node)"
    count *= 2  # Sums in another order round otherwise, which may reorder ties.
    if count * len(words) > ROW_VALUES:
        statement = f"WITH $words AS words {search.format('')} LIMIT $count"
        answers = (
            runner.run(statement, index=index.name, words=each, count=count) for each in queries
        )
        return [[id for (id,) in each] for each in answers]
    # As in `text_matches`, a short answer to a limited search proves nothing.
    statement = f"""
        UNWIND $queries AS words
        WITH words, COLLECT {{ {search.format(", {limit: $count}")} }} AS best
        RETURN words, CASE WHEN size(best) = $count THEN best
                      ELSE COLLECT {{ {search.format("")} LIMIT $count }} END
        """
    rows = runner.run(statement, index=index.name, queries=queries, count=count)
    found = {row[0]: row[1] for row in rows}
    return [found[each] for each in queries]


def _escaped(text: str) -> str:
    return _LUCENE_SYNTAX.sub(r"\\\g<0>", text)


def _pieces(text: str, terms: int) -> Iterator[str]:
    """The text in pieces of at most so many terms, cut at spaces where it has any."""
    start, count = 0, 0
    gap, before_gap = 0, 0  # Where the last word began, and how many terms came before it.
    for term in _TERM.finditer(text):
        if text[term.start() - 1 : term.start()].isspace():
            gap, before_gap = term.start(), count
        if count == terms:
            end, done = (gap, before_gap) if gap > start and before_gap else (term.start(), count)
            yield text[start:end]
            start, count = end, count - done
        count += 1
    if count:
        yield text[start:]


def vector_matches(runner: Runner, index: Index, vector: Sequence[float], count: int) -> Columns:
    stored = f"node.{quoted(index.properties[0])}"
    indexed = f"MATCH (node:{any_of(tuple(index.labels or ()))}) WHERE {_length(stored)}"
    _check_length(runner, index, indexed, len(vector))
    search = "CALL db.index.vector.queryNodes($index, $asked, $vector) YIELD node, score"
    values = {"index": index.name, "vector": vector, "length": len(vector)}
    # Neo4j drops deleted and forbidden nodes after the search, so a short answer proves nothing.
    asked = count
    while asked <= ROW_VALUES:
        found = _hits(runner, f"{search} {_BEST}", count, asked=asked, **values)
        if len(found.ids) == count:
            return found
        [present] = runner.one(
            f"{indexed} = $length WITH node LIMIT $asked RETURN count(*)", asked=asked, **values
        )
        if present <= len(found.ids):
            return found
        if present < asked:
            break
        asked *= 4
    # All the vectors are wanted, or so many that the index is no help.
    scan = f"""
        {indexed} = $length
        WITH node, {similarity(index)} AS score WHERE score IS NOT NULL {_BEST}
        """
    return _hits(runner, scan, count, **values)


def vector_scores(runner: Runner, index: Index, vector: Sequence[float], ids: list[int]) -> Floats:
    """The score that the index would give each node, or 0 if it does not hold the node."""
    statement = f"{EACH_NODE} {collected('position', f'coalesce({similarity(index)}, 0.0)')}"
    scores = np.zeros(len(ids))
    for part in slices(len(ids), BATCH):
        positions, values = runner.one(statement, ids=ids[part], vector=vector)
        scores[part][positions] = values
    return scores


def similarity(index: Index, vector: str = "$vector") -> str:
    """Cypher for the index's score of `node`, and null if the index does not hold the node."""
    function = "euclidean" if str(index.similarity).upper() == "EUCLIDEAN" else "cosine"
    # As the index does, leave out vectors that have no similarity in single precision.
    usable = f"size(numbers) = size({vector}) AND all(each IN numbers WHERE abs(each) < 3.4e38)"
    if function == "cosine":
        usable += " AND any(each IN numbers WHERE abs(each) > 1.5e-45)"
    # Nearly all vectors are lists of floats, which need no slow conversion.
    numbers = f"""[stored IN [node.{quoted(index.properties[0])}] | CASE
        WHEN stored IS :: LIST<FLOAT> THEN stored
        WHEN {_length("stored")} > 0 THEN toFloatList(stored) END]"""
    return f"""CASE WHEN node:{any_of(tuple(index.labels or ()))} THEN
        [numbers IN {numbers} WHERE {usable}
         | vector.similarity.{function}(numbers, {vector})][0] END"""


def _length(value: str) -> str:
    """Cypher for the length of a vector, and null for any other value."""
    # Not LIST<INTEGER | FLOAT>, which Neo4j 5.26 denies of every stored list.
    is_list = f"{value} IS :: LIST<INTEGER> | LIST<FLOAT>"
    numbers = f"({is_list}) OR valueType({value}) STARTS WITH 'VECTOR'"
    return f"CASE WHEN {numbers} THEN size({value}) END"


def _check_length(runner: Runner, index: Index, indexed: str, length: int) -> None:
    held = index.dimensions
    if held is None:
        statement = f"RETURN EXISTS {{ {indexed} = $length }}"
        if not runner.one(statement, length=length)[0]:
            stored = f"node.{quoted(index.properties[0])}"
            rows = runner.run(f"{indexed} > 0 RETURN size({stored}) LIMIT 1")
            held = rows[0][0] if rows else None
    if held not in (None, length):
        raise InputError(
            f"vector has {length} values, but the index {index.name!r} holds vectors of {held}."
        )


def _hits(runner: Runner, clauses: str, count: int, **parameters: Any) -> Columns:
    """The at most `count` values of `node` and `score` that the clauses give."""
    if count <= ROW_VALUES:
        statement = f"{clauses} {collected(USERS_ID, 'score')}"
        return Columns(*runner.one(statement, count=count, **parameters))
    statement = f"{LANGUAGE} {clauses} RETURN {USERS_ID}, score"
    return Columns(*as_columns(runner.stream(statement, {"count": count, **parameters}), 2))
