from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from divgraph import InputError, Taxonomy
from divgraph.taxem.projection import mds_prototypes, squared_distances
from divgraph.taxem.scorers import branches_of


def hierarchies(least_parents, most_parents):
    """Topic 0 is a root, and every other topic has parents of lower numbers."""
    return st.integers(2, 10).flatmap(
        lambda size: st.fixed_dictionaries(
            {0: st.just([])}
            | {
                topic: st.lists(
                    st.integers(0, topic - 1), min_size=least_parents, max_size=most_parents
                )
                for topic in range(1, size)
            }
        )
    )


def paths_up(parents, topic):
    above = [path for parent in parents[topic] for path in paths_up(parents, parent)]
    return [[topic, *path] for path in above or [["top"]]]


@given(hierarchies(0, 3))
def test_a_cost_is_the_shortest_way_up_and_down(parents):
    cost = Taxonomy.from_parents(parents).cost(range(len(parents)))
    for a, b in product(parents, repeat=2):
        assert cost.loc[a, b] == min(
            up.index(shared) + down.index(shared)
            for up, down in product(paths_up(parents, a), paths_up(parents, b))
            for shared in set(up) & set(down)
        )


@given(hierarchies(1, 1))
def test_the_prototypes_of_a_tree_match_its_costs(parents):
    cost = Taxonomy.from_parents(parents).cost().to_numpy()
    prototypes = mds_prototypes(cost)
    np.testing.assert_allclose(squared_distances(prototypes, prototypes), cost, atol=1e-9)


def test_branches_are_recovered_from_costs():
    parents = {f"{branch}{leaf}": branch for branch in "abc" for leaf in "123"} | {"x": None}
    topics = [*parents]
    members = branches_of(Taxonomy.from_parents(parents).cost(topics).to_numpy())
    found = {"".join(np.array(topics)[column > 0]) for column in members.T}
    assert found == {"a1a2a3", "b1b2b3", "c1c2c3"}


@pytest.mark.parametrize("nothing", [None, "", float("nan"), []])
def test_the_roots_of_a_forest_are_siblings(nothing):
    taxonomy = Taxonomy.from_parents({"a": nothing, "b": nothing, "b1": "b"})
    assert taxonomy.cost().loc["a"].to_dict() == {"a": 0, "b": 2, "b1": 3}


def test_parents_come_as_a_series_or_as_pairs():
    pairs = [("x", "a"), ("x", "b")]
    series = pd.DataFrame(pairs).set_index(0)[1]
    for parents in (pairs, series):
        assert Taxonomy.from_parents(parents).cost().loc["x"].to_dict() == {"x": 0, "a": 1, "b": 1}


def test_a_very_deep_chain():
    taxonomy = Taxonomy.from_parents({step: step - 1 for step in range(1, 5000)})
    assert taxonomy.cost([0, 4999]).loc[0, 4999] == 4999


@pytest.mark.parametrize(
    ("parents", "cycle"),
    [({"a": "a"}, "'a' -> 'a'"), ({"a": "b", "b": "c", "c": "a"}, "'b' -> 'c'")],
)
def test_a_cycle_is_named(parents, cycle):
    with pytest.raises(InputError, match=f"cycle: .*{cycle}"):
        Taxonomy.from_parents(parents)


def test_an_unknown_topic_gets_the_nearest_name(taxonomy):
    with pytest.raises(InputError, match=r"no topic 'Dogs'\. The nearest is 'dog'"):
        taxonomy.cost(["cat", "Dogs"])
    with pytest.raises(InputError, match=r"no topic 1 among \['1', '0'\]"):
        Taxonomy.from_parents({"1": "0"}).cost([1])


def test_own_costs_are_read_by_name():
    table = pd.DataFrame({"b": [5, 0], "a": [0, 1]}, index=["a", "b"])
    taxonomy = Taxonomy.from_cost(table)
    assert taxonomy.cost().to_numpy().tolist() == [[0, 5], [1, 0]]
    assert taxonomy.loss(["a", "b"], ["b", "a"], sample_weight=[3, 1]) == 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, -1], [1, 0]], "answering 'b' for 'a' is -1"),
        ([[0, 1], [np.nan, 0]], "answering 'a' for 'b' is nan"),
        ([[0, "far"], [1, 0]], "answering 'b' for 'a' is far"),
        ([[1, 0.2], [0.2, 1]], "answering 'a' for 'a' is 1"),
    ],
)
def test_a_bad_cost_is_named(rows, message):
    with pytest.raises(InputError, match=message):
        Taxonomy.from_cost(pd.DataFrame(rows, index=["a", "b"], columns=["a", "b"]))


def test_too_large_a_cost_matrix_is_refused():
    with pytest.raises(InputError, match="at most 10,000 topics, not 60,001"):
        Taxonomy.from_parents(dict.fromkeys(range(60_000), "root")).cost()


def test_a_table_of_topics_and_parents_is_read_by_rows():
    parents = {"cat": "pet", "dog": "pet", "oak": "tree", "tree": None}
    table = pd.DataFrame(parents.items(), columns=["topic", "parent"])
    assert Taxonomy.from_parents(table).cost().equals(Taxonomy.from_parents(parents).cost())


@pytest.mark.parametrize("parents", [["ab", "cd"], [("a", "b", "c")], pd.DataFrame({"a": [1]})])
def test_what_is_no_pair_is_refused(parents):
    with pytest.raises(InputError, match="pairs"):
        Taxonomy.from_parents(parents)


def test_true_and_false_are_topics_like_any_other():
    table = pd.DataFrame([[1, 0], [0, 9]], index=[False, True], columns=[True, False])
    assert Taxonomy.from_cost(table).loss([True, True, False], [False, False, False]) == 6
    assert Taxonomy.from_parents({0: "a", 1: "a", 2: "b"}).loss([True], [2]) == 4


@pytest.mark.parametrize("weights", [[2, -1], [0, 0], [1, np.nan], [1]])
def test_a_loss_refuses_bad_weights(weights):
    with pytest.raises(InputError, match="sample_weight"):
        Taxonomy.from_parents({"a": "b"}).loss(["a", "a"], ["a", "b"], weights)
