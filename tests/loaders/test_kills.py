"""A load that is killed half-way, at either end, completes when it is run again."""

import os
import random
import subprocess
import sys
import time

import pytest

from divgraph_loaders import load

LINKS = 300_000


def stored(driver):
    return driver.execute_query("MATCH ()-[r]->() RETURN count(r)").records[0][0]


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["client", "server"])
def test_a_killed_load_completes(private_server, file, victim):
    pairs = {divmod(n, 5000) for n in random.Random(0).sample(range(5000**2), LINKS)}
    path = file("".join(f"{start} {end}\n" for start, end in pairs))
    connection = private_server.start()
    client = subprocess.Popen(
        [sys.executable, "-m", "divgraph", "load", "edges", path],
        env=os.environ | connection.environment(),
    )
    try:
        with connection.driver() as driver:
            while not stored(driver):
                assert client.poll() is None
                time.sleep(0.02)
        if victim == "server":
            server = private_server.process()
            server.kill()
            server.wait()
    finally:
        client.kill()
        client.wait()

    with private_server.start().driver() as driver:
        assert 0 < stored(driver) < LINKS
        load(driver, "edges", path)
        statement = "MATCH (a:Node)-[:LINKS_TO]->(b:Node) RETURN collect([a.id, b.id])"
        links = driver.execute_query(statement).records[0][0]
    assert sorted((int(start), int(end)) for start, end in links) == sorted(pairs)
