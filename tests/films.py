"""A small film network in the demo's schema, with a known shape.

Three sagas of fantasy musicals each keep one cast of twelve. Saga A has the most films, so its cast
fills the plain top 10. Each saga also has spin-off dramas, in which its first three actors play
beside a guest.
"""

FILMS_OF = {"A": 12, "B": 11, "C": 11}
COUNTRIES = {"A": ["Canada"], "B": ["Chile", "Peru"], "C": ["Japan"]}


def create_films(cypher):
    cypher(
        """
        UNWIND keys($films) AS saga
        WITH saga ORDER BY saga
        CALL (saga) {
            UNWIND range(1, $films[saga]) AS part
            CREATE (film:Movie {
                id: saga + part, title: 'Star Saga ' + saga + ' ' + part, year: 2000 + part,
                genres: ['Fantasy', 'Musical'], countries: $countries[saga]
            })
            RETURN collect(film) AS films
        }
        UNWIND range(10, 21) AS number
        CREATE (actor:Actor {id: saga + number, name: 'Actor ' + saga + number})
        FOREACH (film IN films | CREATE (actor)-[:ACTED_IN]->(film))
        WITH saga, actor, number WHERE number < 13
        CREATE (actor)-[:ACTED_IN]->(:Movie {
            id: 'spin-off ' + actor.id, title: 'Spin-off ' + actor.id, genres: ['Drama']
        })<-[:ACTED_IN]-(:Actor {id: 'guest ' + actor.id, name: 'Guest ' + actor.id})
        """,
        films=FILMS_OF,
        countries=COUNTRIES,
    )
    cypher("CREATE FULLTEXT INDEX movie_text FOR (film:Movie) ON EACH [film.title]")
    cypher("CALL db.awaitIndex('movie_text')")


def saga_of(name):
    """The letter in "Actor A10" or "Star Saga A 3"."""
    return name.removeprefix("Star ").split()[1][0]
