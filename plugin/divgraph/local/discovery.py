"""Which server to use when the caller brings no driver."""

import os
import re
from urllib.parse import unquote

from divgraph.errors import DivGraphError, InputError
from divgraph.store.connection import Connection

_URI = re.compile(
    r"""(?P<scheme>(neo4j|bolt)(\+s|\+ssc)?)://
        ((?P<username>[^:]*?)(:(?P<password>.*))?@)?
        (?P<address>([\w.-]+|\[[0-9a-f:.]+\])(:(?P<port>\d{1,5}))?)/?
        (?P<routing>\?policy=[\w-]+)?""",
    re.IGNORECASE | re.VERBOSE,
)


def find_connection() -> Connection:
    """The server that the NEO4J_* variables name, or else the local one."""
    if uri := os.environ.get("NEO4J_URI", "").strip():
        return _from_variables(uri)
    from divgraph.local.server import LocalServer

    if connection := LocalServer().status():
        return connection
    raise DivGraphError(
        "There is no database to use. Set NEO4J_URI and NEO4J_PASSWORD, "
        "or start the local one with: divgraph db start"
    )


def _from_variables(uri: str) -> Connection:
    """A login inside the URI is taken out of it, so that no message or link can show it."""
    parts = _URI.fullmatch(uri)
    if parts is None or int(parts["port"] or 0) >= 2**16:
        # Any part of a malformed URI could be a password.
        raise InputError(
            "NEO4J_URI must look like neo4j://HOST:7687 or bolt://HOST:7687, "
            "with neo4j+s:// or bolt+s:// for an encrypted connection."
        )
    return Connection(
        f"{parts['scheme'].lower()}://{parts['address']}{parts['routing'] or ''}",
        unquote(parts["username"] or "") or os.environ.get("NEO4J_USERNAME") or "neo4j",
        unquote(parts["password"] or "") or os.environ.get("NEO4J_PASSWORD") or None,
        os.environ.get("NEO4J_DATABASE") or None,
    )
