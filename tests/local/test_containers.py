"""When the tests choose Docker. The engine here is a stand-in that only answers a ping."""

import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from tests.containers import docker_answers


class Engine(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"OK" if self.path.endswith("_ping") else b'{"ApiVersion": "1.47"}')


def test_docker_is_used_where_it_answers_unless_refused(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Engine) as engine:
        Thread(target=engine.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{engine.server_port}")
        monkeypatch.delenv("DOCKER_TLS_VERIFY", raising=False)
        monkeypatch.delenv("DIVGRAPH_TEST_DOCKER", raising=False)
        assert docker_answers()
        monkeypatch.setenv("DIVGRAPH_TEST_DOCKER", "0")
        assert not docker_answers()
        engine.shutdown()


def test_an_engine_that_is_down_is_not_used(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.delenv("DIVGRAPH_TEST_DOCKER", raising=False)
        assert not docker_answers()
