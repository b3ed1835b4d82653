"""A live call, a procedure, `rank_many` and a snapshot give the same list or the same error."""

import re

import numpy as np
import pytest
import pytz
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from neo4j.spatial import CartesianPoint, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from divgraph import InputError
from divgraph.base.options import camel_case
from divgraph.core.methods import METHODS
from tests.procedures import refusals_as_input_errors

NOON = DateTime(2020, 6, 1, 12, tzinfo=pytz.utc)
# No two are equal in Cypher, though in Python some are, and some are tuples.
VALUES = [
    *(1, 2.5, True, False, 0, "1", "", b"\x01", b"\x01\x02"),
    *(Date(2020, 6, 1), Time(12), Time(12, tzinfo=pytz.utc), DateTime(2020, 6, 1)),
    *(NOON, DateTime(2020, 6, 1, 14, tzinfo=pytz.FixedOffset(120))),
    DateTime.from_native(NOON.to_native().astimezone(pytz.timezone("Europe/Berlin"))),
    *(Duration(days=1), Duration(hours=24), Duration(months=1)),
    *(
        CartesianPoint((1, 2)),
        CartesianPoint((2, 1)),
        WGS84Point((1, 2)),
        CartesianPoint((1, 2, 0)),
    ),
]
LISTS = [None, [], 1.0, float("nan"), [1, 0], ["1", ""], [True], VALUES[-4:-2], [Duration(days=1)]]
SIZE = 40
NETWORKS = [
    {"relationship": "R"},
    {"relationship": ["R", "S"], "weight": "weight"},
    {"through": "R"},
    {"through": ["R>", "<S"]},
    {"through": "<S", "score": "score"},
    {"relationship": "R", "where": "node.id % 4 > 0", "score": "score"},
    {"relationship": "S", "weight": "weight", "score": "score"},
    {"relationship": "R", "weight": "weight", "through": "S>", "blend": {"S": 3}},
]


def create(cypher, seed):
    """Few distinct scores and weights, a hub, self-loops and parallel links."""
    random = np.random.default_rng(seed)
    kinds = [*VALUES, *LISTS]
    nodes = [
        {"id": id, "score": int(random.integers(4)), "odd": kinds[random.integers(len(kinds))]}
        for id in range(SIZE)
    ]
    ends = np.where(random.random((150, 2)) < 0.2, 0, random.integers(SIZE, size=(150, 2)))
    links = [[*pair, [0, 1, 1, 2.5, 1e6][random.integers(5)]] for pair in ends.tolist()]
    cypher(
        """
        UNWIND $nodes AS map CREATE (n:N) SET n = map WITH collect(n) AS nodes
        UNWIND range(0, size($links) - 1) AS i
        WITH i, nodes[$links[i][0]] AS a, nodes[$links[i][1]] AS b, $links[i][2] AS weight
        CALL (*) { WITH * WHERE i < 90 CREATE (a)-[:R {weight: weight}]->(b) }
        CALL (*) { WITH * WHERE i >= 90 CREATE (a)-[:S {weight: weight}]->(b) }
        """,
        nodes=nodes,
        links=links,
    )


def add_outside_neighbours(cypher):
    cypher(
        """
        UNWIND range(2, 5) AS step CREATE (other:Other)
        WITH step, other MATCH (n:N) WHERE n.id % (2 * step + 1) = 1
        CREATE (n)-[:R]->(other), (other)-[:S]->(n)
        """
    )


def optional(strategy):
    return st.none() | strategy


some_nodes = st.lists(st.integers(0, SIZE - 1), max_size=6)
weights = st.sampled_from([0, 1, 1, 2, 0.5, 3, 1, 2, -1])
sources = st.one_of(
    st.just({"seeds": None, "candidates": None}),
    st.fixed_dictionaries({"candidates": st.lists(st.integers(0, SIZE), max_size=25)}),
    st.fixed_dictionaries(
        {
            "seeds": some_nodes
            | some_nodes.map(lambda ids: [*map(str, ids)])
            | st.lists(st.fixed_dictionaries({"node": st.integers(0, 9), "weight": weights})),
            "direction": optional(st.sampled_from(["out", "both"])),
        }
    ),
)
selections = st.fixed_dictionaries(
    {"k": st.integers(0, 15)},
    optional={
        "offset": st.integers(0, 4),
        "exclude": optional(some_nodes),
        "seen": optional(some_nodes),
        "pool": optional(st.integers(1, 30)),
        "method": optional(st.sampled_from(sorted(METHODS))),
        "min_score": optional(st.sampled_from([0.02, 2.0])),
        "explain": st.booleans(),
    },
)
caps = st.just({}) | st.fixed_dictionaries(
    {"group": st.sampled_from(["odd", "score"]), "max_per_group": st.integers(1, 2)}
)


def outcome(call):
    """The picks, or the message without what each interface adds to it."""
    try:
        with refusals_as_input_errors():
            return call()
    except InputError as error:
        return re.sub(r"^Request 1: | in the snapshot", "", str(error))


def picks(ranking):
    return [
        (pick.element_id, pick.score, pick.covers, pick.covered, pick.via, pick.replaces)
        for pick in ranking
    ]


@pytest.mark.parametrize("number", range(len(NETWORKS)))
def test_on_generated_graphs_and_options(dg, cypher, number):
    network = {"label": "N", "key": "id", **NETWORKS[number]}
    create(cypher, seed=number)
    if "through" in network and "relationship" not in network:
        add_outside_neighbours(cypher)
    snapshot = dg.snapshot(**network, properties=["odd", "score"])

    def in_cypher(options):
        config = {camel_case(name): value for name, value in options.items()}
        return [
            (
                row["node"].element_id,
                row["score"],
                row["covers"],
                None if row["covered"] is None else tuple(n.element_id for n in row["covered"]),
                None if row["via"] is None else row["via"].element_id,
                None if row["replaces"] is None else tuple(n.element_id for n in row["replaces"]),
            )
            for row in cypher("CALL divgraph.rank.stream($config)", config=config)
        ]

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(sources, selections, caps)
    def check(source, selection, cap):
        own = source | selection | cap
        if "where" in network:  # Its snapshot lacks the links of the nodes that it refuses.
            own |= {"seeds": None, "direction": None, "seen": None}
        options = network | own | ({"score": None} if own.get("seeds") is not None else {})
        live = outcome(lambda: picks(dg.rank(**options)))
        assert outcome(lambda: picks(snapshot.rank(**own, relationship=None))) == live
        assert outcome(lambda: picks(dg.rank_many([options])[0])) == live
        assert outcome(lambda: in_cypher(options)) == live

    check()


def test_each_value_is_one_group(rank, dg, graph):
    graph({id: {"score": 99 - id, "odd": value} for id, value in enumerate(VALUES * 2)}, [(0, 1)])
    network = {"label": "N", "key": "id", "score": "score", "relationship": "R"}
    capped = {"group": "odd", "max_per_group": 1, "k": 99, "diversity": 0}
    assert rank(**network, **capped) == list(range(len(VALUES)))
    assert len(dg.snapshot(**network, properties=["odd"]).rank(**capped)) == len(VALUES)
    table = dg.compare(**network, methods=["top"], coverage="odd", k=99)
    assert table["distinct"].tolist() == [len(VALUES)]


def test_a_snapshot_s_score_serves_unless_the_candidates_bring_one(dg, graph):
    ids = graph({"a": 1, "b": 2, "c": 3, "out": 9}, ["ab", "ac"])
    network = {"label": "N", "key": "id", "relationship": "R", "where": "node.score < 9"}
    snapshot = dg.snapshot(**network, score="score")
    named = {"candidates": list(ids.values()), "method": "top"}
    assert picks(snapshot.rank(**named)) == picks(dg.rank(**network, score="score", **named))
    assert [pick.score for pick in snapshot.rank(**named)] == [3, 2, 1]
    assert snapshot.rank(candidates=[{"node": "a", "score": 7}])[0].score == 7


def test_a_snapshot_cuts_a_walk_short_where_the_database_does(dg, cypher):
    fame = np.arange(1, 20_001) ** -0.6
    ends = np.random.default_rng(0).choice(20_000, (60_000, 2), p=fame / fame.sum())
    cypher(
        """
        UNWIND range(0, 19999) AS id CREATE (node:N {id: id}) WITH collect(node) AS nodes
        UNWIND $ends AS pair WITH nodes[pair[0]] AS a, nodes[pair[1]] AS b, pair
        CREATE (a)-[:R {weight: 1 + pair[0] % 3}]->(b)
        """,
        ends=ends.tolist(),
    )
    for links in ({"relationship": "R", "weight": "weight"}, {"through": "R>"}):
        network = {"label": "N", "key": "id", **links}
        snapshot = dg.snapshot(**network)
        for seed in (0, 50, 5000):
            live = dg.rank(**network, seeds=[seed], k=100)
            assert picks(snapshot.rank(seeds=[seed], k=100)) == picks(live)
