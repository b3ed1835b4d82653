"""Questions on the demo's films, from Wikidata (CC0). They need the `films` format loaded."""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

_GENRES = """
    MATCH (film:Movie) UNWIND film.genres AS genre
    WITH genre, count(*) AS films RETURN genre ORDER BY films DESC, genre LIMIT $count"""
_CASTS = """
    UNWIND $ids AS id MATCH (film:Movie {id: id})
    RETURN film.title, [(actor)-[:ACTED_IN]->(film) | actor.name]"""
_ACTORS = """
    MATCH (node:Actor)-[:ACTED_IN]->(film:Movie) WHERE $genre IN film.genres
    RETURN node, count(film) AS score ORDER BY node.name"""
_COVERED = """
    MATCH (actor:Actor)-[:ACTED_IN]->(film:Movie)
    WHERE elementId(actor) IN $ids AND $genre IN film.genres RETURN count(DISTINCT film)"""


class Film(NamedTuple):
    title: str
    cast: frozenset[str]


def largest_genres(dg, count=10):
    return [genre for (genre,) in dg.driver.execute_query(_GENRES, count=count).records]


def top_films(dg, genre, **options):
    """The ten films that stand for a genre. There are no scores, so PageRank stands in."""
    ranking = dg.rank(
        label="Movie",
        where="$genre IN node.genres",
        parameters={"genre": genre},
        through="ACTED_IN",
        **options,
    )
    ids = [pick.properties["id"] for pick in ranking]
    casts = dg.driver.execute_query(_CASTS, ids=ids).records
    return [Film(title, frozenset(cast)) for title, cast in casts]


def films_covered(dg, genre, **options):
    """The demo's question: how many of a genre's films the ten actors that stand for it are in."""
    ranking = dg.rank(query=_ACTORS, parameters={"genre": genre}, through="ACTED_IN", **options)
    ids = [pick.element_id for pick in ranking]
    return dg.driver.execute_query(_COVERED, ids=ids, genre=genre).records[0][0]


def titles_found(dg, words, **options):
    ranking = dg.rank(search=words, index="movie_text", through="ACTED_IN", **options)
    return [pick.properties["title"] for pick in ranking]


def largest_series(films):
    """The most films that a chain of `are_of_one_series` joins."""
    pairs = [[are_of_one_series(one, other) for other in films] for one in films]
    numbers = connected_components(np.array(pairs))[1].tolist()
    largest = max(numbers, key=numbers.count)
    return [film for film, number in zip(films, numbers, strict=True) if number == largest]


def are_of_one_series(one, other):
    """The data names no series, so this is a rule of thumb, and no person's judgement.

    Either the titles open alike and the films share an actor, or they share five actors who are a
    third of the smaller cast. It misses a sequel with both a new title and a mostly new cast, and
    it may join two films of one troupe. The second test looks at what `through` looks at.
    """
    shared = len(one.cast & other.cast)
    openings = zip(_opening(one.title), _opening(other.title), strict=False)
    if shared and all(left == right for left, right in openings):
        return True
    return shared >= max(5, min(len(one.cast), len(other.cast)) / 3)


def _opening(title):
    """A title's first two words, without an article, a subtitle or a sequel's number."""
    name = re.sub(r"^(the|an?) ", "", title.lower().split(":")[0])
    return re.sub(r" (part )?(\d+|[ivx]+)$", "", name).split()[:2]
