import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from divgraph import DivGraphError, InputError
from tests.topics.library import create_library, expected_labels, labels

GRAPH = """
    RETURN COLLECT { MATCH (node:Document|Topic) RETURN [labels(node), properties(node)] } AS nodes,
           COLLECT { MATCH ()-[own:HAS_TOPIC]->() RETURN elementId(own) } AS topics"""


def test_the_best_few_topics(model, dg):
    first, second, blank = dg.topics.predict("m", texts=["A KITTEN's fur", "zzz"], k=2)
    assert (first.index, first.rank, first.topic, first.name) == (0, 1, "cat", "CAT")
    assert (second.index, second.rank, second.topic) == (0, 2, "dog")
    assert first.margin == second.distance - first.distance > 0
    assert (blank.index, blank.topic, blank.distance) == (1, None, None)
    assert dg.topics.predict("m", texts=[]) == dg.topics.predict("m", nodes=[]) == []


def test_nodes_by_any_name_and_texts_in_any_batch_agree(model, dg, cypher):
    [row] = cypher("MATCH (node {id: 'd77'}) RETURN node")
    node = row["node"]
    found = dg.topics.predict("m", nodes=[node, node.element_id, "d77"], key="id")
    assert [each.element_id for each in found] == [node.element_id] * 3
    *_, last = dg.topics.predict("m", texts=["fur"] * 4000 + [node["text"]])
    assert last.index == 4000
    assert {(each.topic, each.distance) for each in found} == {("oak", last.distance)}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("M", {"texts": ["a"]}, "no topic model 'M'. The nearest is 'm'"),
        ("m", {}, "one of texts, vectors and nodes"),
        ("m", {"texts": "a"}, "texts must be a list"),
        ("m", {"texts": ["a", 7]}, r"texts\[1\] must be a string, not 7"),
        ("m", {"vectors": [[1]]}, "'m' takes texts or nodes"),
        ("m", {"nodes": ["d100"], "key": "id"}, "no 'Document' node has the id 'd100'"),
    ],
)
def test_bad_questions(model, dg, name, options, message):
    with pytest.raises(InputError, match=message):
        dg.topics.predict(name, **options)


def test_only_documents_in_need_are_labelled_and_nothing_else_changes(
    model, dg, driver, cypher, monkeypatch
):
    monkeypatch.setattr("divgraph.store.topics.documents.IDS_PER_SCAN", 30)
    cypher("MATCH (node {id: 'd99'}) SET node.text = ''")
    before = cypher(GRAPH)
    done = dg.topics.write("m", batch_size=7)
    assert (done.labelled, done.skipped) == (39, 1)
    assert labels(driver) == expected_labels(dg, range(60, 99))
    assert dg.topics.write("m").labelled == 0
    assert dg.topics.write("m", relabel=True).labelled == 99
    assert labels(driver) == expected_labels(dg, range(99))
    assert cypher(GRAPH) == before


def test_a_refit_renews_its_own_labels_only(model, dg, driver, cypher):
    dg.topics.fit("other", embedding="vector")
    dg.topics.write("other")
    dg.topics.write("m")
    others = labels(driver, "other")
    cypher("MATCH (node {id: 'd98'}), (topic {id: 'cat'}) CREATE (node)-[:HAS_TOPIC]->(topic)")
    cypher("MATCH (node {id: 'd99'}) REMOVE node.text")
    refit = dg.topics.fit("m")
    assert dg.topics.write("m").labelled == 39
    fits = cypher("MATCH ()-[label {model: 'm'}]->() RETURN label.fitId AS fit, count(*) AS labels")
    assert fits == [{"fit": refit.fit_id, "labels": 39}]
    assert (dg.topics.drop("m"), dg.topics.drop("m")) == (True, False)
    assert (labels(driver), labels(driver, "other")) == ([], others)
    assert cypher("MATCH (node:TopicPrototype) RETURN count(*) AS kept") == [{"kept": 5}]


def test_where_and_nodes_narrow_the_run(model, dg, driver, cypher):
    dg.topics.write("m", where="node.number >= $least", parameters={"least": 98})
    dg.topics.write("m", nodes=["d0", "d61", "d61"], key="id")
    assert dg.topics.write("m", where="node.number < 0").labelled == 0
    assert labels(driver) == expected_labels(dg, [61, 98, 99])
    [row] = cypher("MATCH (topic {id: 'cat'}) RETURN topic")
    with pytest.raises(InputError, match="is no 'Document' node"):
        dg.topics.write("m", nodes=[row["topic"]])
    with pytest.raises(InputError, match="where must only read"):
        dg.topics.write("m", where="true) SET node.text = '' WITH node WHERE (true")


def test_an_interrupted_run_goes_on(model, dg, driver):
    def interrupt(step, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dg.topics.write("m", batch_size=2, progress=interrupt)
    done = len(labels(driver))
    assert 0 < done < 40
    assert dg.topics.write("m").labelled == 40 - done
    assert labels(driver) == expected_labels(dg, range(60, 100))


def test_a_refit_stops_a_run(model, dg):
    with pytest.raises(DivGraphError, match="fitted anew"):
        dg.topics.write("m", batch_size=2, progress=lambda *_: dg.topics.fit("m"))


def test_documents_that_change_during_a_run_are_left_alone(model, dg, driver, cypher):
    cypher("MATCH (node:Document) WHERE node.number >= 73 DELETE node")
    # Documents are labelled in the order of their node ids, which Neo4j reuses in any order.
    in_turn = "MATCH (node:Document) WHERE node.number >= 60 RETURN node.number ORDER BY id(node)"
    *early, deleted, changed, given_topic = (row["node.number"] for row in cypher(in_turn))

    def meddle(step, done, total):
        if done == 1:
            cypher("MATCH (node:Document {number: $n}) DELETE node", n=deleted)
            cypher("MATCH (node:Document {number: $n}) REMOVE node:Document", n=changed)
            cypher(
                "MATCH (node:Document {number: $n}), (t {id: 'cat'}) "
                "CREATE (node)-[:HAS_TOPIC]->(t)",
                n=given_topic,
            )

    assert dg.topics.write("m", batch_size=1, progress=meddle).labelled == 10
    assert labels(driver) == expected_labels(dg, sorted(early))


def test_runs_at_the_same_time_leave_one_label_each(dg, driver):
    create_library(driver, 600)
    dg.topics.fit("m")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: dg.topics.write("m", batch_size=100), range(4)))
    assert labels(driver) == expected_labels(dg, range(60, 600))


def test_a_ranking_spreads_over_own_topics_and_labels(model, dg, cypher):
    dg.topics.write("m")
    rows = cypher("MATCH (node:Document) WHERE node.number IN [0, 60, 65, 2, 62] RETURN node")
    scores = {0: 1, 60: 0.99, 65: 0.98, 62: 0.95, 2: 0.94}
    hits = [{"node": row["node"], "score": scores[row["node"]["number"]]} for row in rows]
    ranking = dg.rank(candidates=hits, topics="m", k=2)
    assert [pick.properties["id"] for pick in ranking] == ["d0", "d62"]
    assert [pick.covers for pick in ranking] == [2, 1]
    with pytest.raises(InputError, match=r"no topic model 'mm'\. The nearest is 'm'"):
        dg.rank(candidates=hits, topics="mm")


@pytest.mark.slow
@pytest.mark.alone
def test_a_cluster_gives_the_local_labels_though_a_worker_dies(dg, driver, connection, cli):
    distributed = pytest.importorskip("distributed")
    create_library(driver, 2060)
    dg.topics.fit("m")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            env=connection.environment(),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_a_worker(step, done, total):
            while victims:
                psutil.Process(victims.pop()).kill()

        done = dg.topics.write("m", client=client, batch_size=50, progress=kill_a_worker)
        assert done.labelled == 2000
        assert labels(driver) == expected_labels(dg, range(60, 2060))
        cli("topics", "write", "m", "--relabel", "--scheduler", cluster.scheduler_address)
        assert labels(driver) == expected_labels(dg, range(2060))
