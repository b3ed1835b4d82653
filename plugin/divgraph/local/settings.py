"""The local server's ports and its neo4j.conf."""

import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

HOST = "127.0.0.1"


class Ports(NamedTuple):
    bolt: int
    http: int


STANDARD_PORTS = Ports(7687, 7474)
ANY_PORTS = Ports(0, 0)


def free_ports(wanted: Ports) -> Ports:
    """The wanted ports, with a free one in place of each that is taken."""
    with socket.socket() as bolt, socket.socket() as http:
        return Ports(_bind(bolt, wanted.bolt), _bind(http, wanted.http))


def _bind(probe: socket.socket, port: int) -> int:
    if os.name == "posix":  # A port that was closed a moment ago is free.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    with suppress(OSError):
        probe.bind((HOST, port))
        return int(probe.getsockname()[1])
    return _bind(probe, 0)


def private_settings(ports: Ports) -> dict[str, str]:
    """Settings with which neither Neo4j nor its Browser talks to another machine."""
    policy = (
        "default-src 'self' data: blob:",
        "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:",
        "style-src 'self' 'unsafe-inline'",
        f"connect-src 'self' ws://{HOST}:{ports.bolt} ws://localhost:{ports.bolt}",
        "object-src 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    )
    return {
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.bolt.listen_address": f":{ports.bolt}",
        "server.bolt.advertised_address": f":{ports.bolt}",
        "server.http.listen_address": f":{ports.http}",
        "server.http.advertised_address": f":{ports.http}",
        "dbms.security.auth_enabled": "true",
        "dbms.security.http_static_content_security_policy_header": "; ".join(policy),
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        # Without this, LOAD CSV reads any file of the user's.
        "server.directories.import": "import",
        # The defaults reserve 256 MB for each database's log, and keep gigabytes of old ones.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
    }


def as_conf(settings: Mapping[str, str]) -> str:
    lines = [f"{key}={value}\n" for key, value in settings.items()]
    return "# Written anew at each start.\n" + "".join(lines)


def ports_in(conf: str) -> Ports | None:
    """The ports in the text of a neo4j.conf that `private_settings` filled."""
    found = dict(re.findall(r"^server\.(\w+)\.listen_address=.*:(\d+)$", conf, re.MULTILINE))
    if found.keys() >= set(Ports._fields):
        return Ports(int(found["bolt"]), int(found["http"]))
    return None
