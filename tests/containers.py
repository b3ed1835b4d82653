"""The tests' server as a container of docker/Dockerfile."""

import os
import secrets
from contextlib import closing, contextmanager
from pathlib import Path

from divgraph.store.connection import Connection
from divgraph.store.schema import schema_statements


def docker_answers():
    has_address = "DOCKER_HOST" in os.environ or Path("/var/run/docker.sock").exists()
    if not has_address or os.environ.get("DIVGRAPH_TEST_DOCKER") == "0":
        return False
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as engine:
            return engine.ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def container(release, settings):
    from testcontainers.community.neo4j import Neo4jContainer
    from testcontainers.core.image import DockerImage

    image = DockerImage(
        Path(__file__).parents[1],
        dockerfile_path="docker/Dockerfile",
        buildargs={"RELEASE": release},
        tag=f"divgraph-test:{release}",
        clean_up=False,
    )
    with image:
        neo4j = Neo4jContainer(str(image), username="neo4j", password=secrets.token_hex(12))
        for key, value in (settings | {"dbms.usage_report.enabled": "false"}).items():
            neo4j.with_env("NEO4J_" + key.replace("_", "__").replace(".", "_"), value)
        with neo4j.with_exposed_ports(7474), neo4j.get_driver() as driver:
            for statement in schema_statements():
                driver.execute_query(statement)
            web = f"{neo4j.get_container_host_ip()}:{neo4j.get_exposed_port(7474)}"
            yield Connection(
                neo4j.get_connection_url(),
                password=neo4j.password,
                browser=f"http://{web}/browser/",
            )
