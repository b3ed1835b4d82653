import pytest

from divgraph.local.server import LocalServer


@pytest.fixture
def default_server(tmp_path, monkeypatch):
    """The server that `divgraph db` manages."""
    monkeypatch.setenv("DIVGRAPH_HOME", str(tmp_path / "zuhause für Graphen"))
    yield LocalServer()
    LocalServer().stop()
