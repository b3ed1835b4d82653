"""The largest model that the limits allow is learnt, stored and used within the stated memory."""

import sys

import pytest

from tests.faults.support import python

# Each thread reserves address space, so their number must not depend on the machine.
THREADS = {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
CAPPED_FIT = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))
import divgraph
with divgraph.connect() as dg:
    fit = dg.topics.fit("m")
    [answer] = dg.topics.predict("m", texts=["topic77"])
    print(fit.topics, fit.features, answer.topic, dg.topics.drop("m"))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_5000_topics_fit_within_3_gb(server):
    connection = server.status()
    with connection.driver() as driver:
        driver.execute_query(
            """
            UNWIND range(0, 99) AS branch CREATE (parent:Topic {id: -1 - branch})
            WITH branch, parent UNWIND range(50 * branch, 50 * branch + 49) AS id
            CREATE (topic:Topic {id: id})-[:SUBTOPIC_OF]->(parent)
            WITH id, topic UNWIND range(1, 3) AS copy
            CREATE (topic)<-[:HAS_TOPIC]-(:Document {
                text: 'topic' + id + ' word' + (7 * id + copy) % 5000 + ' ' + id + 'x' + copy
            })
            """
        )
    output, errors = python(connection.environment() | THREADS, "-c", CAPPED_FIT).communicate()
    assert output.split() == ["5000", "10000", "77", "True"], errors
