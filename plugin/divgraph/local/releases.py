"""The releases of Neo4j that the local server can run, and the Java that each needs."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from divgraph.errors import DivGraphError
from divgraph.jar.build import packaged_java


def system_java() -> Path:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    if java is None:
        raise DivGraphError("Neo4j 5.26 needs Java 17 or 21. Install one, or set JAVA_HOME.")
    return Path(java)


@dataclass(frozen=True)
class Release:
    java: Callable[[], Path]
    main_class: str
    settings: dict[str, str]


# By default a stop idles for ten seconds after the data is safe.
_QUIET_PERIOD = "internal.dbms.bolt.netty_server_shutdown_quiet_period"

LATEST = "2026.08.1"
RELEASES = {
    LATEST: Release(
        packaged_java,
        "org.neo4j.server.Neo4jCommunity",
        {
            # Left on, these announce the server on the local network.
            "dbms.fleet_manager.enabled": "false",
            "server.fleet_discovery.enabled": "false",
            f"{_QUIET_PERIOD}_duration": "0s",
        },
    ),
    "5.26.30": Release(system_java, "org.neo4j.server.CommunityEntryPoint", {_QUIET_PERIOD: "0"}),
}
