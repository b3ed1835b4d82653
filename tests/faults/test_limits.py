"""Past a limit, a call is refused before it has used much memory or processor time."""

import sys

import pytest

from tests.faults.support import python

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce RLIMIT_DATA"),
]

# The caps leave this much to each call, on top of what the process has used so far.
CAPPED = """
import itertools, resource, sys
import numpy as np, psutil, scipy.sparse
import divgraph
from divgraph import Taxem, Taxonomy, select

def cap(kind, most):
    resource.setrlimit(kind, (int(most), resource.getrlimit(kind)[1]))

with divgraph.connect() as dg:
    node = dg.rank(label="N", score="score", k=1)[0].element_id
    for call in sys.argv[1:]:
        cap(resource.RLIMIT_DATA, psutil.Process().memory_info().data + 500e6)
        cap(resource.RLIMIT_CPU, sum(psutil.Process().cpu_times()[:2]) + 15)
        try:
            eval(call)
            print("no error", flush=True)
        except Exception as error:
            print(type(error).__name__, error, flush=True)
"""
ALL = "label='N', score='score'"
ENDLESS = (
    "MATCH (node:N) WITH node LIMIT 1 UNWIND range(1, 10000000000) AS score RETURN node, score"
)
LIMITS = {
    f"dg.rank(query='{ENDLESS}')": "10,000,000",
    "dg.rank(candidates=[node] * 10_000_001)": "10,000,000",
    "dg.rank(candidates=itertools.repeat(node))": "10,000,000",
    f"dg.rank({ALL}, k=100_001)": "100,000",
    f"dg.rank({ALL}, k=1, offset=100_000)": "100,000",
    f"dg.rank({ALL}, embedding='long')": "1,000,000,000",
    "dg.rank(label='N', embedding='short')": "50,000",
    f"dg.rank({ALL}, relationship='R', method='gcd')": "200,000",
    f"dg.rank({ALL}, relationship='R', method='grasshopper', k=501)": "499 picks",
    "select(np.ones(10**6), k=10**6)": "100,000",
    "select(embeddings=np.ones((50_001, 100)))": "50,000",
    "Taxonomy.from_parents(dict.fromkeys(range(1, 10**5), 0)).cost()": "10,000",
    "Taxem().fit(np.eye(5001, 2), np.arange(5001))": "5,000",
    "Taxem().fit(scipy.sparse.eye_array(1000, 500_001), np.arange(1000))": "500,000,000",
}


def test_each_limit_at_its_real_size(server, subtests):
    connection = server.status()
    with connection.driver() as driver:
        driver.execute_query(
            """
            CREATE (:N {score: 1, short: [1, 0]})-[:R]->(:N {score: 1, short: [0, 1]})
            FOREACH (i IN range(2, 200000) | CREATE (:N {score: i, short: [1, i]}))
            """
        )
        driver.execute_query(  # The first candidate sets the length of the vectors.
            "MATCH (node:N) WITH node ORDER BY id(node) LIMIT 1 SET node.long = range(1, 5000)"
        )
    variables = connection.environment() | {"OPENBLAS_NUM_THREADS": "1"}
    with python(variables, "-c", CAPPED, *LIMITS) as process:
        try:
            output, errors = process.communicate(timeout=300)
        finally:
            process.kill()  # The driver's decoder can hang when it is refused memory.
    answers = dict(zip(LIMITS, output.splitlines(), strict=False))
    for call, limit in LIMITS.items():
        with subtests.test(call):
            assert answers.get(call, errors).startswith("InputError")
            assert limit in answers[call]
