"""In a cluster, one call has one view of the data. A second server stands for a lagging member."""

from itertools import count

import pytest

from divgraph.client import Operations
from divgraph.store.bolt import BoltDatabase
from tests.faults.support import RING, create_ring

pytestmark = pytest.mark.slow


def test_side_readers_on_another_member_read_nothing(driver, dg, private_server):
    create_ring(driver, 30_000)
    options = {"label": "N", "score": "score", "embedding": "vector"}
    with private_server.start().driver() as lagging:
        sessions = count()

        class Routed(BoltDatabase):
            def session(self):
                return super().session() if next(sessions) == 0 else lagging.session()

        for request in (RING, options) * 2:
            sessions = count()
            assert Operations(Routed(driver)).rank(**request) == dg.rank(**request)
            assert next(sessions) > 1
