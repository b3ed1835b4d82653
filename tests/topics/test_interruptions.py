"""What is stored, and what is said, when a run meets a drop, a bad document or a reused id."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from divgraph import DivGraphError, InputError
from divgraph.store.topics import labels as stored_labels
from divgraph.store.topics import models
from tests.faults.support import wait_until
from tests.faults.test_topic_kills import blocked, holding
from tests.topics.interfaces import Failed
from tests.topics.library import create_library, labels

FIRST_UNLABELLED = """
    MATCH (node:Document) WHERE node.number >= 60 WITH node ORDER BY id(node) LIMIT 1"""


def test_a_drop_during_a_batch_leaves_no_labels(model, topics, dg, driver):
    with ThreadPoolExecutor() as pool:
        with holding(driver, f"{FIRST_UNLABELLED} SET node.held = true"):
            writing = pool.submit(topics, "write", "m", batch_size=5)
            wait_until(lambda: blocked(driver))
            assert dg.topics.drop("m")
        with pytest.raises(Failed, match="The topic model 'm' was dropped meanwhile"):
            writing.result()
    assert labels(driver) == []


def test_loading_one_model_does_not_stall_another(model, dg, monkeypatch):
    dg.topics.fit("slow")
    loading, may_finish, contents = Event(), Event(), models.contents

    def held_back(runner, stored):
        if stored.name == "slow":
            loading.set()
            may_finish.wait()
        return contents(runner, stored)

    monkeypatch.setattr(models, "contents", held_back)
    with ThreadPoolExecutor() as pool:
        try:
            slow = pool.submit(dg.topics.predict, "slow", texts=["cat"])
            assert loading.wait(30)
            assert pool.submit(dg.topics.predict, "m", texts=["cat"]).result(30)
        finally:
            may_finish.set()
        assert slow.result()


def test_a_drop_waits_for_labels_that_are_not_yet_committed(model, dg, driver):
    with ThreadPoolExecutor() as pool, driver.session() as session:
        with session.begin_transaction() as transaction:
            transaction.run(
                "CALL divgraph.topics.write('m', {where: 'node.number = 60'})"
            ).consume()
            # Another writer does not wait.
            other = pool.submit(dg.topics.write, "m", where="node.number = 61")
            assert other.result(timeout=30).labelled == 1
            dropping = pool.submit(dg.topics.drop, "m")
            wait_until(lambda: blocked(driver) or dropping.done())
        assert dropping.result()
    assert (labels(driver), dg.topics.list()) == ([], [])


def test_a_drop_during_a_prediction(model, dg, monkeypatch):
    read_topics = models.topics

    def drop_first(runner, stored):
        dg.topics.drop("m")
        return read_topics(runner, stored)

    monkeypatch.setattr(models, "topics", drop_first)
    with pytest.raises(DivGraphError, match="The topic model 'm' was dropped meanwhile"):
        dg.topics.predict("m", texts=["acorn"])


def test_labels_without_a_model_can_be_dropped(model, dg, driver, cypher, monkeypatch):
    monkeypatch.setattr(stored_labels, "DELETED_AT_ONCE", 7)
    dg.topics.write("m")
    cypher("MATCH (node:TopicModel|TopicModelPart|TopicPrototype) DETACH DELETE node")
    assert (dg.topics.drop("m"), dg.topics.drop("m"), labels(driver)) == (True, False, [])


def test_a_batch_waits_for_the_lock_on_each_document(model, dg, driver, cypher):
    for statement in ("SET node.fitId = 'theirs'", "REMOVE node.fitId"):
        cypher(f"MATCH (node:Document) {statement}")
        with ThreadPoolExecutor() as pool, driver.session() as session:
            with session.begin_transaction() as transaction:
                transaction.run("CALL divgraph.topics.write('m', {relabel: true})").consume()
                writing = pool.submit(dg.topics.write, "m", relabel=True)
                wait_until(lambda: blocked(driver) or writing.done())  # noqa: B023
            assert writing.result().labelled == len(labels(driver)) == 100


def test_where_is_applied_once(topics, dg, driver):
    create_library(driver, 1060)
    dg.topics.fit("m")
    # Half of 1,000, within six standard deviations.
    assert 400 < topics("write", "m", where="rand() < 0.5")["labelled"] < 600


def test_where_holds_when_a_document_is_labelled(model, dg, driver, cypher):
    def change_the_rest(step, done, total):
        if done == 1:
            cypher("MATCH (node:Document) SET node.kind = 'other'")

    done = dg.topics.write(
        "m", where="node.kind <> 'other'", batch_size=1, progress=change_the_rest
    )
    assert 0 < done.labelled == len(labels(driver)) <= 5


def test_a_name_in_where_is_doubted_only_if_no_batch_matches(model, dg):
    assert dg.topics.write("m", where="node.number = 99 OR node.kinds", batch_size=5).labelled == 1
    with pytest.raises(InputError, match="no property 'kinds'"):
        dg.topics.write("m", where="node.kinds")


def test_an_error_says_what_is_stored(model, topics, driver, cypher):
    cypher(f"{FIRST_UNLABELLED.replace('LIMIT', 'SKIP 20 LIMIT')} SET node.text = 7")
    with pytest.raises(Failed, match="must be a string, not 7") as failure:
        topics("write", "m", batch_size=5)
    if stored := len(labels(driver)):
        assert f"The labels of {stored} documents in other batches are stored" in str(failure.value)
        assert not isinstance(failure.value.__cause__, InputError)
    else:  # A procedure's batches share one transaction.
        assert "stored" not in str(failure.value)


def test_an_error_before_any_label_is_an_input_error(model, dg, driver, cypher):
    cypher("MATCH (node {id: 'd70'}) SET node.text = 7")
    with pytest.raises(InputError, match="must be a string"):
        dg.topics.write("m")
    assert labels(driver) == []
