"""The demo's question, asked twice of the films: which ten actors stand for fantasy?"""

from itertools import combinations
from typing import Literal, NamedTuple

from rich import box
from rich.table import Table
from rich.text import Text

from divgraph.client import DivGraph
from divgraph.results.tables import shown
from divgraph.store.ownership import own_relationship
from divgraph.store.runner import LANGUAGE

GENRE = "Fantasy"
TOP, DIVERSE = "plain top 10", "diverse 10"

_CANDIDATES = """
    MATCH (node:Actor)-[:ACTED_IN]->(film:Movie) WHERE $genre IN film.genres
    RETURN node, count(film) AS score ORDER BY node.name"""
_FILMS = f"""{LANGUAGE}
    MATCH (:DiverseRanking {{name: $name}})-[pick:RANKED]->(actor)-[:ACTED_IN]->(film:Movie)
    WHERE $genre IN film.genres AND {own_relationship("pick", "RANKED")}
    WITH pick.rank AS rank, actor, collect(film {{.id, .countries}}) AS films
    RETURN rank, actor.name, films, [(actor)-[:ACTED_IN]->(each) | elementId(each)] ORDER BY rank"""

# For Browser: both lists, and the films that three or more actors of one list have in common.
PICTURE = f"""\
{LANGUAGE}
MATCH (list:DiverseRanking)-[:RANKED]->(actor) WHERE list.name IN ['{TOP}', '{DIVERSE}']
MATCH (actor)-[:ACTED_IN]->(film)
WITH list, film, collect(actor) AS cast
UNWIND cast AS actor
RETURN DISTINCT list, actor, CASE WHEN size(cast) > 2 THEN film END AS shared"""


class Role(NamedTuple):
    """A picked actor, with their films of the genre and those that no earlier pick is in."""

    name: str
    films: int
    new: int


class Cast(NamedTuple):
    """A stored list of actors, and what it covers."""

    roles: list[Role]
    films: int
    countries: int
    linked_pairs: int
    score_kept: float


def cast(dg: DivGraph, name: str, method: Literal["top", "gender"]) -> Cast:
    """Rank the genre's actors by their number of films, and store the list."""
    metrics = dg.rank(
        query=_CANDIDATES,
        parameters={"genre": GENRE},
        through="ACTED_IN",
        method=method,
        write=name,
    ).metrics
    roles, careers = [], []
    countries_of: dict[str, list[str]] = {}
    for _, actor, films, career in dg.driver.execute_query(_FILMS, name=name, genre=GENRE).records:
        careers.append(set(career))
        known = len(countries_of)
        countries_of |= {film["id"]: film["countries"] or [] for film in films}
        roles.append(Role(actor, len(films), len(countries_of) - known))
    return Cast(
        roles,
        len(countries_of),
        len(set().union(*countries_of.values())),
        sum(not one.isdisjoint(other) for one, other in combinations(careers, 2)),
        metrics.score_kept or 0,
    )


def side_by_side(top: Cast, diverse: Cast) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False)
    table.add_column(justify="right")
    for heading in ("The plain top 10", "The diverse 10"):
        table.add_column(heading)
        table.add_column("films", justify="right")
        table.add_column("new", justify="right")
    for rank, (left, right) in enumerate(zip(top.roles, diverse.roles, strict=True), start=1):
        table.add_row(str(rank), *_cells(left, diverse, "red"), *_cells(right, top, "green"))
    table.add_section()
    for left_total, right_total in zip(_totals(top), _totals(diverse), strict=True):
        table.add_row("", left_total, "", "", right_total, style="bold")
    return table


def _cells(role: Role, other: Cast, colour: str) -> list[Text]:
    in_both = any(role.name == each.name for each in other.roles)
    return [Text(shown(value), "" if in_both else colour) for value in role]


def _totals(cast: Cast) -> list[str]:
    return [
        f"{cast.films} films",
        f"{cast.countries} countries",
        f"{cast.linked_pairs} pairs of co-stars",
        f"{cast.score_kept:.0%} of the score",
    ]
