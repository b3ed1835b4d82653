"""A server with Neo4j's Graph Data Science library, the peer of the large-graph benchmarks."""

from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import scratch_server
from divgraph.jar.maven import fetch


@contextmanager
def gds_server(settings=None, **options):
    """A connection to a new Neo4j 5.26.30 with Graph Data Science 2.13.9 and divgraph in it."""
    with scratch_server(
        release="5.26.30",
        plugins=[fetch(Path(__file__).with_name("gds.sha256"))],
        settings={"dbms.security.procedures.unrestricted": "gds.*"} | (settings or {}),
        **options,
    ) as connection:
        yield connection
