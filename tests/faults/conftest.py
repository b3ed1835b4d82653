import pytest

from divgraph.local.server import LocalServer
from tests.conftest import SERVER


@pytest.fixture(scope="session")
def own_server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("faults"), heap="2g", **SERVER)
    yield server
    server.stop()


@pytest.fixture
def server(own_server):
    """A running local server with no data, which the test may stop or kill."""
    with own_server.start().driver() as driver, driver.session() as session:
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    return own_server
