"""Whatever keeps divgraph from its database gives one clear message, with no password in it."""

import logging
import traceback
from urllib.parse import urlsplit

import pytest

import divgraph
from divgraph import DivGraphError, InputError
from divgraph.local.discovery import find_connection
from divgraph.local.server import LocalServer
from divgraph.store.connection import Connection
from tests.conftest import SERVER
from tests.faults.support import RING, RING_FLAGS, command, create_ring, only_message

SECRET = "s3cret-of-ours"


@pytest.fixture
def environment(monkeypatch):
    def use(variables):
        for name in ("USERNAME", "PASSWORD", "DATABASE"):
            monkeypatch.delenv(f"NEO4J_{name}", raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return use


@pytest.fixture
def failure(environment, caplog):
    """The message of a write that fails, which Python and the command must agree on."""

    def fail(variables):
        process = command(variables, "rank", *RING_FLAGS, "--write=list")
        environment(variables)
        with (
            caplog.at_level(logging.DEBUG),
            pytest.raises(DivGraphError) as raised,
            divgraph.connect() as dg,
        ):
            dg.rank(**RING, write="list")
        assert only_message(process) == f"Error: {raised.value}"
        assert "will be retried" not in caplog.text
        told = caplog.text + "".join(traceback.format_exception(raised.value))
        assert variables.get("NEO4J_PASSWORD", SECRET) not in told
        return str(raised.value)

    return fail


@pytest.mark.parametrize(
    "uri",
    [
        "localhost:7687",
        "http://localhost:7474",
        "bolt://",
        "bolt:/localhost",
        "bolt://localhost:99999",
        "bolt://local host",
        "neo4j://localhost:7687/movies",
        f"neo4j:{SECRET}@localhost",
        f"bolt://neo4j:{SECRET}",
        f"blot://neo4j:{SECRET}@localhost",
        f"neo4j://localhost?password={SECRET}",
    ],
)
def test_a_malformed_uri_is_refused_and_not_repeated(environment, uri):
    environment({"NEO4J_URI": uri})
    with pytest.raises(InputError, match="NEO4J_URI must look like") as raised:
        find_connection()
    assert SECRET not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        (" Bolt://localhost/\n", Connection("bolt://localhost")),
        ("neo4j+s://[::1]:7687?policy=EU", Connection("neo4j+s://[::1]:7687?policy=EU")),
        ("bolt://reader@db_1", Connection("bolt://db_1", "reader")),
        ("bolt://a@b.org:p%40ss@db:1", Connection("bolt://db:1", "a@b.org", "p@ss")),
        ("bolt://neo4j:a/b#c?d:e@f@db", Connection("bolt://db", "neo4j", "a/b#c?d:e@f")),
    ],
)
def test_a_uri_is_read_as_people_type_it(environment, uri, expected):
    environment({"NEO4J_URI": uri})
    assert find_connection() == expected


def test_a_password_in_the_uri_logs_in_and_shows_nowhere(connection, driver, environment, caplog):
    create_ring(driver, 5)
    login = f"//{connection.username}:{connection.password}@"
    variables = {"NEO4J_URI": connection.uri.replace("//", login)}
    told = "".join(command(variables, "rank", *RING_FLAGS, "--write=list").communicate())
    assert "/browser/" in told
    environment(variables)
    with caplog.at_level(logging.DEBUG), divgraph.connect() as dg:
        assert len(dg.rankings.get("list")) == 5
        told += f"{find_connection()!r} {vars(dg)!r} {vars(dg._database)!r}"
    assert connection.password not in told + caplog.text


def test_a_wrong_password(connection, failure):
    # Another user's name, as Neo4j locks a user out for some seconds after three failures.
    message = failure(
        {"NEO4J_URI": connection.uri, "NEO4J_USERNAME": "nobody", "NEO4J_PASSWORD": SECRET}
    )
    assert message == f"Neo4j at {connection.uri} refused the user name or the password."


def test_no_password(connection, failure):
    assert "Set NEO4J_PASSWORD" in failure({"NEO4J_URI": connection.uri})


def test_a_missing_database(connection, failure):
    message = failure(connection.environment() | {"NEO4J_DATABASE": "absent"})
    assert "absent" in message


@pytest.mark.slow
def test_the_wrong_port_or_encryption(server, failure):
    connection = server.status()
    for uri, cause in (
        (f"bolt://{urlsplit(connection.browser).netloc}", "HTTP"),
        (connection.uri.replace("bolt", "bolt+s"), "encrypted"),
    ):
        message = failure(connection.environment() | {"NEO4J_URI": uri})
        assert message.startswith(f"Cannot reach Neo4j at {uri}")
        assert cause in message


@pytest.mark.slow
def test_a_server_that_is_down_and_then_read_only(server, failure):
    connection = server.status()
    with connection.driver() as driver:
        create_ring(driver, 5)
    server.stop()
    for uri in (connection.uri, connection.uri.replace("bolt", "neo4j")):
        message = failure(connection.environment() | {"NEO4J_URI": uri})
        assert message.startswith(f"Cannot reach Neo4j at {uri}")
        assert "refused" in message

    settings = SERVER["settings"] | {"server.databases.default_to_read_only": "true"}
    connection = LocalServer(server.home.parent, **SERVER | {"settings": settings}).start()
    try:
        assert "read-only" in failure(connection.environment())
        with connection.driver() as driver:
            assert len(divgraph.DivGraph(driver).rank(**RING)) == 5
    finally:
        server.stop()
