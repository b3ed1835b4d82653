import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from divgraph import InputError, select
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.similarity import Links

pytestmark = pytest.mark.filterwarnings("error")

SCORES = [0.9, 0.5, 0.1]
A, B, C = np.eye(3)
ASYMMETRIC = np.array([[0, 1, 0], [0, 0, 0], [0, 0, 0]])
NEGATIVE = np.array([[1, 0, -0.5], [0, 1, 0], [-0.5, 0, 1]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [0.9, np.nan, 0.1]}, "scores must be finite at position 1, not nan"),
        ({"scores": [0.9, 0.1, np.inf]}, "position 2, not inf"),
        ({"scores": [0.9, None, 0.1]}, "a number at position 1, not None"),
        ({"scores": [0.9, "0.5", 0.1]}, "a number at position 1, not '0.5'"),
        ({"scores": [0.9, 1j, 0.1]}, "a number at position 1"),
        ({"scores": [0.9, 10**400, 0.1]}, "within the range of a float at position 1"),
        ({"scores": pd.Series([1, pd.NA, 2], dtype="Int64")}, "position 1"),
        ({"scores": np.ma.masked_equal([1, 0, 2], 0)}, "position 1"),
        ({"scores": [[1, 2]]}, r"1-dimensional, not of shape \(1, 2\)"),
        ({"scores": None}, "needs scores, a similarity or embeddings"),
        ({"embeddings": [A, [0, np.nan, 1], C]}, "embeddings must be finite at position 1, 1"),
        ({"embeddings": np.float32([A, B, [np.inf, 0, 0]])}, "position 2, 0, not inf"),
        ({"embeddings": [A, B, [1, 0]]}, "same length"),
        ({"embeddings": [A, B]}, "3 candidates, but embeddings covers 2"),
        ({"embeddings": [A, B, C], "similarity": np.eye(3)}, "not both"),
        ({"similarity": np.ones((3, 2))}, "square"),
        ({"similarity": np.diag([1, np.nan, 1])}, "finite at position 1, 1"),
        ({"similarity": sparse.csr_array(ASYMMETRIC) * np.inf}, "finite at position 0, 1"),
        ({"similarity": ASYMMETRIC}, "symmetric similarity, but position 0, 1 holds 1"),
        ({"similarity": sparse.csr_array(ASYMMETRIC), "method": "dpp"}, "symmetric"),
        ({"similarity": NEGATIVE}, "negative at position 0, 2: -0.5"),
        ({"similarity": sparse.csr_array(NEGATIVE)}, "negative at position ., .: -0.5"),
        ({"similarity": -np.eye(3)}, "negative at position 0, 0"),
        ({"k": -1}, "k must be a whole number"),
        ({"diversity": 1.5}, "diversity must be a number from 0 to 1"),
        ({"diversty": 0.5}, "nearest is 'diversity'"),
        ({"method": "MMR"}, "nearest is 'mmr'"),
        ({"method": "top", "diversity": 0.5}, "'top' would ignore diversity"),
        ({"method": "mmr", "relevance": "given"}, "'mmr' would ignore relevance"),
        ({"relevance": "given", "diversity": 0.5}, "not both"),
        ({"w": 3}, "name a relevance"),
        ({"direction": "out"}, "direction has no effect"),
        ({"method": "manifold", "direction": "out"}, "direction has no effect"),
        ({"seen": [3]}, "from 0 to 2, not 3"),
        ({"seen": [True, False]}, "not True"),
        ({"max_per_group": 1}, "needs a group"),
        ({"group": "abc", "max_per_group": 1}, "group must be a list"),
        ({"group": [1, 2, 3]}, "no effect without max_per_group"),
        ({"group": [1, 2], "max_per_group": 1}, "group covers 2"),
        ({"group": [1, {}, 3], "max_per_group": 1}, "group at position 1"),
        ({"scores": np.ones(100_001), "k": 100_001}, "the limit is 100,000"),
        ({"scores": np.ones(50_000), "k": 3_000, "method": "manifold"}, "at most 2,000 picks"),
        ({"scores": np.ones(200_001), "method": "gcd"}, "at most 200,000 nodes"),
        ({"scores": None, "embeddings": np.ones((50_001, 1))}, "limit of 50,000"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        select(**{"scores": SCORES} | arguments)


def test_a_message_names_a_position_as_the_caller_asks():
    problem = Problem(2, np.array([1.0, -1]), None, describe=lambda position: f"node {position}")
    with pytest.raises(InputError, match="The score of node 1 is negative"):
        choose(problem, SelectOptions())


def test_one_copy_stays_and_the_other_does_not_come_back():
    assert select([0.8, 0.8, 0.5, 0.3], embeddings=[A, A, B, C], k=3).indices == [0, 2, 3]


def test_picks_come_in_pick_order():
    assert select([0.9, 0.1, 1], k=2).indices == [2, 0]


def test_an_offset_does_not_shorten_the_page():
    assert [pick.rank for pick in select(range(7), k=2, offset=1)] == [2, 3]
    assert len(select(range(7), offset=7)) == 0


@pytest.mark.parametrize("empty", [{}, {"similarity": []}, {"embeddings": []}])
def test_no_candidates_give_an_empty_list(empty):
    assert len(select([], **empty)) == 0


@pytest.mark.parametrize("method", ["mmr", "dpp", "gender"])
def test_a_zero_vector_is_similar_to_nothing(method):
    vectors = [A, A, 0 * A, 0 * A]
    ranking = select([1, 0.99, 0.98, 0.97], embeddings=vectors, k=3, method=method)
    assert (ranking.indices, ranking.metrics.density) == ([0, 2, 3], 0)


def test_the_callers_scores_decide_relevance():
    assert select([0.1, 0.2, 0.9], embeddings=[A, A + 0.1 * B, -A])[0].index == 2


def test_scores_that_differ_in_their_last_digits_keep_their_order():
    assert select(1.7e12 + np.array([0, 2, 1]), np.eye(3)).indices == [1, 2, 0]


@pytest.mark.parametrize("matrix", [ASYMMETRIC, NEGATIVE])
def test_mmr_takes_any_matrix(matrix):
    assert select([0.9, 1, 0.8], matrix, method="mmr", k=2)[0].index == 1


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.lil_array, pd.DataFrame])
def test_walking_out_reads_a_matrix_as_links_from_row_to_column(form):
    assert select(similarity=form(ASYMMETRIC), method="top", direction="out")[0].index == 1


@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
def test_the_callers_matrix_is_not_changed(form):
    matrix = form(np.ones((3, 3)))
    select(SCORES, matrix)
    assert matrix.sum() == 9


def test_read_only_and_strided_arrays_work():
    vectors = np.broadcast_to(np.asfortranarray([A, A, B], np.float16), (3, 3))
    assert select(np.broadcast_to([1, 0.9, 0.8], 3), embeddings=vectors).indices == [0, 2, 1]


@pytest.mark.parametrize("null", [None, np.nan, pd.NA, []])
def test_a_null_group_is_not_capped(null):
    groups = pd.Series(["a", "a", null, null], dtype=object)
    assert select([4, 3, 2, 1], group=groups, max_per_group=1).indices == [0, 2, 3]


def test_a_seen_node_that_is_no_candidate_uses_up_its_group_and_is_not_counted():
    links = Links.from_pairs(4, np.array([3]), np.array([1]))
    problem = Problem(3, np.array(SCORES), links, [3], ["a", "b", "c", "a"], max_per_group=1)
    ranking = choose(problem, SelectOptions())
    assert (ranking.indices, ranking[0].covers, ranking.metrics.linked) == ([1, 2], 0, 0)


def test_the_options_import_no_numeric_library():
    check = "import sys, divgraph.core.options; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
