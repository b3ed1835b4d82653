"""`evidence` after a search, where it may pick linked passages that no index returned."""

import numpy as np
import pytest

from benchmarks.evidence.corpus import Corpus
from benchmarks.evidence.ours import ranker
from divgraph import InputError
from divgraph.store.bolt import BoltRunner

QUESTION, TOWARD = "who founded the publisher of treemaps", [1.0] + [0.0] * 63
WORDS = {"search": QUESTION, "index": "words"}
VECTORS = {"vector": TOWARD, "index": "vectors"}
BOTH = WORDS | VECTORS | {"index": ["words", "vectors"]}
LINKED = {"method": "evidence", "through": "MENTIONS", "k": 3}
ASKED = BOTH | LINKED
KEYED = {"label": "P", "key": "id"}
FIRST = "Treemaps is a journal whose publisher is Acme, in Ohio, since the year of the flood"


def passage(id, text, cosine, axis, entities=(), tenant="ours"):
    vector = np.zeros(64)
    vector[[0, axis]] = cosine, np.sqrt(1 - cosine**2)
    properties = {"id": id, "text": text, "vector": vector.tolist(), "tenant": tenant, "boost": 1}
    return {"properties": properties, "entities": list(entities)}


@pytest.fixture
def add(cypher):
    """Stores passages beside these: a best hit, one that only Acme leads to, and 40 lesser hits."""

    def store(*rows):
        cypher(
            """
            UNWIND $rows AS row CREATE (p:P) SET p = row.properties
            FOREACH (name IN row.entities | MERGE (e:E {id: name}) CREATE (p)-[:MENTIONS]->(e))
            """,
            rows=rows,
        )

    store(
        passage("first", FIRST, 0.8, 1, ["Acme"]),
        passage("second", "Ada Lee started Acme", 0.05, 2, ["Acme"]),
        *(
            passage(f"other{n}", f"who a{n} b{n} c{n}" + " d" * n, 0.5 - n / 200, 10 + n)
            for n in range(40)
        ),
    )
    cypher("CREATE FULLTEXT INDEX words FOR (p:P) ON EACH [p.text]")
    cypher(
        "CREATE VECTOR INDEX vectors FOR (p:P) ON p.vector OPTIONS {indexConfig: "
        "{`vector.dimensions`: 64, `vector.similarity_function`: 'cosine'}}"
    )
    cypher("CALL db.awaitIndexes()")
    return store


def ids(ranking):
    return [pick.properties["id"] for pick in ranking]


def test_each_interface_follows_a_link_and_drops_a_copy(rank, add):
    add(passage("copy", FIRST + " or so", 0.75, 1, ["Acme"]))
    for source in WORDS, VECTORS, BOTH:
        assert rank(**source, **LINKED) == ["first", "second", "other0"]
        assert rank(**source, method="evidence", k=3) == ["first", "other0", "other1"]


def test_what_picks_carry(dg, add):
    add(passage("copy", FIRST + " or so", 0.75, 1))
    first, second, third = dg.rank(**ASKED, explain=True, write="answer")
    assert [first.via, second.via, third.via] == [None, first.element_id, None]
    assert len(first.replaces) == 1
    assert set(second.properties) == {"id", "text", "tenant", "boost"}
    assert dg.rank(**ASKED, properties=["id"])[1].properties == {"id": "second"}
    assert ids(dg.rank_many([ASKED])[0]) == ["first", "second", "other0"]


def test_a_long_text_is_carried_whole(dg, cypher, add):
    cypher("MATCH (p {id: 'second'}) SET p.text = $text", text="long " * 2_000)
    assert len(dg.rank(**ASKED)[1].properties["text"]) == 10_000


def test_a_linked_node_must_pass_the_filters(rank, cypher, add):
    add(*(passage(f"theirs{n}", QUESTION, 0.9, 3, ["Acme"], "theirs") for n in range(50)))
    cypher("MATCH (e {id: 'Acme'}) CREATE (:Document {id: 'x', tenant: 'ours'})-[:MENTIONS]->(e)")
    ours = ASKED | {"where": "node.tenant = $t", "parameters": {"t": "ours"}}
    everything = rank(**ours | {"k": 99})
    assert everything[:2] == ["first", "second"]
    assert sorted(everything[2:]) == sorted(f"other{n}" for n in range(40))
    assert "second" not in rank(**ours | {"k": 99}, **KEYED, exclude=["second"])
    cypher("MATCH (p:P {tenant: 'ours'}) WHERE p.id <> 'second' SET p:Public")
    assert rank(**ASKED, label="Public") == ["first", "other0", "other1"]


def test_a_hub_is_not_expanded(dg, cypher, add, monkeypatch):
    cypher(
        """
        MATCH (first {id: 'first'}) CREATE (first)-[:MENTIONS]->(hub:E)
        WITH hub UNWIND range(1, 20000) AS n CREATE (:P)-[:MENTIONS]->(hub)
        """
    )
    work, rows = [], BoltRunner.rows

    def hits(plan):
        return plan.get("dbHits", 0) + sum(map(hits, plan.get("children", ())))

    def profiled(runner, statement, parameters):
        if "SHOW" not in statement:
            work.append(hits(runner.summarise(f"PROFILE {statement}", parameters)[1].profile))
        return rows(runner, statement, parameters)

    monkeypatch.setattr(BoltRunner, "rows", profiled)
    assert ids(dg.rank(**ASKED))[:2] == ["first", "second"]
    assert len(work) == 2
    assert sum(work) < 5_000


def test_pages_are_slices_of_one_list(dg, add):
    add(passage("copy", FIRST + " or so", 0.75, 1, ["Acme"]))
    whole = dg.rank(**ASKED | {"k": 99}, explain=True)
    assert whole.metrics.short == "too few candidates (43, 1 repeated)"
    for offset in 0, 1, 18, 39:
        assert dg.rank(**ASKED, offset=offset, explain=True).picks == whole[offset : offset + 3]
    assert ids(dg.rank(**ASKED, seen=whole[:1])) == ids(whole[1:4])
    assert "first" not in ids(dg.rank(**ASKED, **KEYED, seen=["copy"], exclude=["copy"]))


def test_caps_scores_and_pools(dg, cypher, add):
    cypher("MATCH (p {id: 'other39'}) SET p.tenant = 'last'")
    assert ids(dg.rank(**ASKED, group="tenant", max_per_group=1)) == ["first", "other39"]
    least = dg.rank(**VECTORS, **LINKED, min_score=0.8)
    assert ids(least) == ["first"]
    assert "min_score" in least.metrics.short
    assert ids(dg.rank(**ASKED, pool=1)) == ["first", "second"]
    assert ids(dg.rank(**ASKED, pool=1, **KEYED, seen=["other9"])) == ["first", "second"]
    cypher("MATCH (p {id: 'other3'}) SET p.boost = 100")
    assert ids(dg.rank(**ASKED, score="boost"))[0] == "other3"
    assert not dg.rank(**WORDS | {"search": "nothing"}, **LINKED)
    assert not dg.rank(**ASKED, where="false")


def test_direct_links(dg, cypher, add):
    add(passage("third", "An unrelated note", 0.05, 3))
    cypher(
        """
        MATCH (a {id: 'first'}), (b {id: 'second'}), (c {id: 'third'})
        CREATE (a)-[:CITES {w: 1}]->(b), (c)-[:CITES {w: 9}]->(a), (a)-[:CITES {w: 1}]->(:E)
        """
    )
    direct = BOTH | {"method": "evidence", "relationship": "CITES", "k": 3}
    assert set(ids(dg.rank(**direct))) == {"first", "second", "third"}
    assert ids(dg.rank(**direct, weight="w")) == ["first", "third", "other0"]
    assert ids(dg.rank(**direct, through="MENTIONS>")) == ["first", "second", "third"]
    cypher("MATCH ()-[r {w: 9}]->() SET r.w = 'heavy'")
    with pytest.raises(InputError, match="weight: w must be a finite number"):
        dg.rank(**direct, weight="w")


def test_mistakes_are_named(dg, add):
    for options, message in [
        ({"through": "MENTION"}, "no relationship type 'MENTION'"),
        ({"where": "node.tenant ="}, "where must be a predicate"),
        ({"vector": [1.0]}, "vector has 1 values"),
        ({"pool": 5_000}, "pool is at most 1,280"),
    ]:
        with pytest.raises(InputError, match=message):
            dg.rank(**ASKED | options)


def test_compare_runs_it_as_rank_does(dg, add, tmp_path):
    options = WORDS | KEYED | {"through": "MENTIONS", "k": 2, "methods": ["top", "evidence"]}
    truth = {"relevant": ["first", "second"]}
    table = dg.compare(**options, **truth, coverage="id", report=tmp_path / "report.html")
    assert table.recall.tolist() == [0.5, 1]
    assert table.distinct.tolist() == [2, 2]
    assert dg.compare(requests=[truth], **options).complete.tolist() == [0, 1]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("musique", (0.55, 0.52)), ("hotpotqa", (0.92, 0.87))])
def test_questions_get_all_their_evidence(dg, data, name, least):
    once, tripled = (Corpus(name, copies).load(dg.driver) for copies in (1, 3))
    for words, target in zip([True, False], least, strict=True):
        found = once.complete(ranker(dg, once, words=words)).mean()
        assert found >= target
        assert tripled.complete(ranker(dg, tripled, words=words)).mean() >= found - 0.05


def test_a_property_outside_the_index_makes_no_repeat(dg, cypher, add):
    cypher("MATCH (p:P) SET p.notice = $text", text=" ".join(f"word{n}" for n in range(300)))
    assert ids(dg.rank(**WORDS, **LINKED)) == ["first", "second", "other0"]


def test_a_linked_node_that_no_index_could_hold_is_no_passage(dg, cypher, add):
    cypher("MATCH (p:P {id: 'second'}) REMOVE p.text, p.vector")
    assert ids(dg.rank(**ASKED)) == ["first", "other0", "other1"]


def test_a_factor_lifts_a_hit_from_far_down(dg, cypher, add):
    cypher("MATCH (p:P {id: 'other35'}) SET p.boost = 1000")
    assert ids(dg.rank(**WORDS, method="evidence", score="boost", k=1)) == ["other35"]


def test_names_that_it_seldom_reads_are_checked(dg, add):
    with pytest.raises(InputError, match="The nearest is 'vector'"):
        dg.rank(**ASKED, embedding="vectro")
    with pytest.raises(InputError, match="give 'MENTIONS' as through"):
        dg.rank(**WORDS, method="evidence", relationship="MENTIONS", label="P")
