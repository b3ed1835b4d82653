import json
import logging
import os
import pickle

import numpy as np
import psutil
import pytest

from divgraph import DivGraphError, InputError

COMMON = {"label": "N", "key": "id", "relationship": "R", "k": 3}
REQUESTS = [{"seeds": [id], "write": f"for-{id}", "owner": id} for id in range(50)]


@pytest.fixture
def nodes(graph):
    random = np.random.default_rng(2)
    links = [random.integers(50, size=2).tolist() for _ in range(200)]
    return graph({id: {} for id in range(50)}, links)


def cluster_of(environment, workers):
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        env=environment,
    )
    return cluster, Client(cluster, set_as_default=False)


def picked(rankings):
    return [[pick.element_id for pick in ranking] for ranking in rankings]


def test_each_list_is_what_rank_gives(dg, nodes):
    reports = []
    rankings = dg.rank_many(iter(REQUESTS), progress=lambda *now: reports.append(now), **COMMON)
    assert picked(rankings) == picked(dg.rank(**COMMON, seeds=[id]) for id in range(50))
    assert rankings == [dg.rankings.get(request["write"]) for request in REQUESTS]
    assert reports[-1] == ("Ranking", 50, 50)


def test_a_stopped_run_goes_on(dg, nodes):
    dg.rank_many(REQUESTS[:30], **{**COMMON, "k": 1})
    rankings = dg.rank_many(REQUESTS, skip_stored=True, **COMMON)
    assert [ranking is None for ranking in rankings] == [True] * 30 + [False] * 20
    assert [len(dg.rankings.get(name)) for name in ("for-29", "for-30")] == [1, 3]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"seeds": [1], "k": "3"}, "Request 51: k must be a whole number"),
        (REQUESTS[0], "Request 51: An earlier request writes 'for-0' too"),
        ("seeds", "Request 51: A request must be a map"),
    ],
)
def test_a_bad_request_stops_all_before_any_write(dg, nodes, last, message):
    with pytest.raises(InputError, match=message):
        dg.rank_many([*REQUESTS, last], **COMMON)
    assert dg.rankings.list() == []


def test_the_command_takes_a_query_or_a_file(dg, cli, nodes, tmp_path):
    flags = ["--label", "N", "--relationship", "R", "--k", 3]
    each = "MATCH (n:N) WHERE n.id < 2 RETURN [n] AS seeds, 'for-' + n.id AS write, n AS owner"
    lines = cli("rank-many", "--each", each, *flags).stdout.splitlines()
    picks = [pick["element_id"] for pick in json.loads(lines[1])["picks"]]
    assert picks == [pick.element_id for pick in dg.rank(**COMMON, seeds=[1])]
    file = tmp_path / "requests.jsonl"
    file.write_text("\r\n\r\n".join(map(json.dumps, REQUESTS[1:3])), encoding="utf-8-sig")
    lines = cli("rank-many", file, "--key", "id", "--skip-stored", *flags).stdout.splitlines()
    assert json.loads(lines[0]) == {"name": "for-1", "skipped": True}
    assert dg.rankings.list() == ["for-0", "for-1", "for-2"]


@pytest.mark.slow
@pytest.mark.alone
def test_a_cluster_gives_the_local_results_though_a_worker_dies(dg, connection, nodes, caplog):
    requests = [{"seeds": [id % 50], "write": f"list {id}"} for id in range(200)]
    expected = dg.rank_many(({"seeds": each["seeds"]} for each in requests), **COMMON)
    cluster, client = cluster_of(connection.environment(), workers=2)
    with cluster, client, caplog.at_level(logging.DEBUG):
        victims = list(client.run(os.getpid).values())[:1]
        sent, submit = [], client.submit
        client.submit = lambda *task, **how: sent.append(pickle.dumps(task)) or submit(*task, **how)

        def kill_a_worker(step, done, total):
            while victims:
                psutil.Process(victims.pop()).kill()

        rankings = dg.rank_many(requests, client, progress=kill_a_worker, **COMMON)
        logs = caplog.text + str(client.get_worker_logs()) + str(client.get_scheduler_logs())
    assert picked(rankings) == picked(expected)
    assert [dg.rankings.get(each["write"]) for each in requests] == rankings
    assert len(sent) == 10
    assert connection.password not in logs + str(sent)


@pytest.mark.slow
def test_workers_on_another_database_are_refused(dg, private_server, nodes):
    cluster, client = cluster_of(private_server.start().environment(), workers=1)
    with cluster, client, pytest.raises(DivGraphError, match="connected to another database"):
        dg.rank_many(REQUESTS, client, **COMMON)


@pytest.mark.slow
def test_workers_and_their_client_share_bookmarks(dg, driver, connection, nodes):
    def bookmarks():
        return set(driver.execute_query_bookmark_manager.get_bookmarks())

    cluster, client = cluster_of(connection.environment(), workers=1)
    with cluster, client:
        dg.rank(**COMMON, seeds=[0], write="first")
        sent, submit = [], client.submit
        client.submit = lambda *task, **how: sent.append(pickle.dumps(task)) or submit(*task, **how)
        before = bookmarks()
        dg.rank_many(REQUESTS[:1], client, **COMMON)
    assert before
    assert all(bookmark.encode() in sent[0] for bookmark in before)
    assert bookmarks() - before
