import json

import pytest
from typer.testing import CliRunner

from divgraph import DivGraphError
from divgraph.base.options import camel_case
from divgraph.cli.rank import app
from tests.procedures import refusals_as_input_errors


@pytest.fixture
def graph(cypher):
    """Create (:N {id, …}) nodes and [:R] links, and return the nodes' element ids by id.

    A node is given by its score or by a map of properties; a link by two ids and perhaps a weight.
    """

    def create(nodes, links=(), label="N", type="R"):
        rows = cypher(
            # Ties go by Neo4j's ids, which it reuses in any order. So they are sorted first.
            f"""
            UNWIND $nodes AS map CREATE (n:{label}) WITH n ORDER BY id(n) WITH collect(n) AS created
            UNWIND range(0, size(created) - 1) AS i WITH created[i] AS n, i
            SET n = $nodes[i] RETURN n.id AS id, n
            """,
            nodes=[
                {"id": id, **(each if isinstance(each, dict) else {"score": each})}
                for id, each in nodes.items()
            ],
        )
        cypher(
            f"""
            MATCH (n) WITH collect(n) AS nodes, collect(n.id) AS ids
            UNWIND $links AS link
            WITH link, [n IN nodes WHERE n.id = link[0]][0] AS a,
                       [n IN nodes WHERE n.id = link[1]][0] AS b
            CREATE (a)-[:{type} {{weight: link[2]}}]->(b)
            """,
            links=[list(link) for link in links],
        )
        return {row["id"]: row["n"].element_id for row in rows}

    return create


def through_python(request):
    dg = request.getfixturevalue("dg")
    return lambda **options: [pick.properties["id"] for pick in dg.rank(**options)]


def through_cypher(request):
    cypher = request.getfixturevalue("cypher")

    def rank(**options):
        config = {camel_case(name): value for name, value in options.items()}
        with refusals_as_input_errors():
            rows = cypher(
                "CALL divgraph.rank.stream($config) YIELD node RETURN node", config=config
            )
        return [row["node"]["id"] for row in rows]

    return rank


def through_cli(request):
    environment = request.getfixturevalue("connection").environment()

    def rank(**options):
        flags = ["--format", "json"]
        for name, value in options.items():
            if value is None:
                continue
            several = name in ("relationship", "through", "walk", "properties", "index")
            several &= isinstance(value, list)
            for each in value if several else [value]:
                text = each if isinstance(each, str) else json.dumps(each)
                flags.append(f"--{name.replace('_', '-')}={text}")
        done = CliRunner().invoke(app, ["rank", *flags], env=environment)
        if isinstance(done.exception, DivGraphError):
            raise done.exception
        assert done.exit_code == 0, (done.output, done.exception)
        return [pick["properties"]["id"] for pick in json.loads(done.stdout)["picks"]]

    return rank


@pytest.fixture(params=[through_python, through_cypher, through_cli], ids=lambda f: f.__name__)
def rank(request, driver):
    """Rank through each interface in turn, and return the picks' `id` properties."""
    return request.param(request)
