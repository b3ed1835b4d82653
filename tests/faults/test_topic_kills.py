"""After a kill, a topic model is the old one, whole, and a second run finishes the work."""

from contextlib import contextmanager, suppress

import pytest
from neo4j.exceptions import DriverError

from divgraph import DivGraph
from tests.faults.support import command, wait_until
from tests.topics.library import assert_only_whole_models, create_library, expected_labels, labels

pytestmark = pytest.mark.slow


@contextmanager
def holding(driver, *statements):
    """Hold the locks that the statements take, so that a writer stops there in mid-work."""
    with driver.session() as session, suppress(DriverError):
        transaction = session.begin_transaction()
        for statement in statements:
            transaction.run(statement).consume()
        yield
        transaction.rollback()


def blocked(driver):
    statuses = driver.execute_query("SHOW TRANSACTIONS YIELD status").records
    return sum(record["status"].startswith("Blocked") for record in statuses)


@pytest.mark.parametrize("victim", ["clients", "server"])
def test_a_kill_during_a_fit_and_a_labelling_run(server, victim):
    connection = server.status()
    with connection.driver() as driver:
        create_library(driver, 1060)
        dg = DivGraph(driver)
        old = dg.topics.fit("refitted")
        answers = dg.topics.predict("refitted", texts=["acorn"], k=5)
        dg.topics.fit("m")
        driver.execute_query(
            "MATCH (node {id: 'd0'}), (topic {id: 'whale'}) CREATE (node)-[:HAS_TOPIC]->(topic)"
        )
        # The fit stops at its last prototype, and the labelling in a middle batch.
        [[middle]] = driver.execute_query(
            "MATCH (node:Document) WHERE node.number >= 60 "
            "RETURN node.id ORDER BY id(node) SKIP 500 LIMIT 1"
        ).records
        held = "MATCH (node {id: 'whale'}) DETACH DELETE node"
        with holding(driver, held, f"MATCH (node {{id: '{middle}'}}) DELETE node"):
            clients = [
                command(connection.environment(), "topics", "fit", "refitted"),
                command(connection.environment(), "topics", "write", "m", "--batch-size=50"),
            ]
            wait_until(lambda: blocked(driver) == 2)
            for process in clients if victim == "clients" else [server.process()]:
                process.kill()
            for client in clients:
                _, errors = client.communicate()
                assert client.returncode != 0
            assert victim == "clients" or "labels are stored" in " ".join(errors.split())

    with server.start().driver() as driver:
        dg = DivGraph(driver)
        assert dg.topics.predict("refitted", texts=["acorn"], k=5) == answers
        assert dg.topics.write("refitted", nodes=[]).fit_id == old.fit_id
        assert_only_whole_models(driver)
        done = len(labels(driver))
        assert 400 <= done < 1000
        assert dg.topics.write("m").labelled == 1000 - done
        assert labels(driver) == expected_labels(dg, range(60, 1060))
        assert dg.topics.fit("refitted").topics == 6
