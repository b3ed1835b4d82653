"""Links that open Neo4j Browser on a stored ranking."""

import json
import re
from urllib.parse import quote, urlencode, urlsplit

from divgraph.store.connection import Connection

# Browser decodes a link before it splits it at & and #, and its editor trips over the others.
_UNSAFE = re.compile("[&#;\x7f-\x9f\u2028\u2029]")


def ranking_link(connection: Connection, name: str) -> str:
    """Browser with the address, the user and the query filled in. The password is not in it."""
    query = (
        f"MATCH path = (:DiverseRanking {{name: {_literal(name)}}})-[:RANKED|RANKED_FOR]->()\n"
        "RETURN path"
    )
    return query_link(connection, query)


def query_link(connection: Connection, query: str) -> str:
    uri = urlsplit(connection.uri)
    fields = {"dbms": f"{uri.scheme}://{quote(connection.username)}@{uri.netloc}"}
    if connection.database is not None:
        fields["db"] = connection.database
    encoded = urlencode(fields | {"cmd": "edit", "arg": query}, quote_via=quote)
    return f"{connection.browser or _usual_browser(connection)}?{encoded}"


def _usual_browser(connection: Connection) -> str:
    uri = urlsplit(connection.uri)
    host = uri.netloc.removesuffix(f":{uri.port}")
    if host.endswith(".neo4j.io"):  # Aura
        return f"https://{host}/browser/"
    return f"https://{host}:7473/browser/" if "+" in uri.scheme else f"http://{host}:7474/browser/"


def _literal(text: str) -> str:
    # Cypher reads a JSON string as JSON does.
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04X}", quoted)
