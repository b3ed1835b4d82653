"""Metadata filters keep the nodes that neo4j-graphrag's own translation keeps."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from neo4j_graphrag.filters import get_metadata_filter

from divgraph import InputError
from divgraph.store.filters import predicate

ODD = "a`b} {c"
numbers, texts = st.integers(0, 4), st.sampled_from(["Ab", "b", "B%", "' OR true //"])
tests = st.one_of(
    numbers,
    st.dictionaries(
        st.sampled_from(["$eq", "$NE", "$lt", "$lte", "$gt", "$gte"]),
        numbers,
        min_size=1,
        max_size=1,
    ),
    st.dictionaries(st.sampled_from(["$in", "$nin"]), st.lists(numbers), min_size=1, max_size=1),
    st.fixed_dictionaries({"$between": st.lists(numbers, min_size=2, max_size=2)}),
)
likes = st.dictionaries(st.sampled_from(["$like", "$ilike"]), texts, min_size=1, max_size=1)
filters = st.recursive(
    st.dictionaries(st.sampled_from(["n", ODD]), tests, min_size=1)
    | st.fixed_dictionaries({"text": texts | likes}),
    lambda inner: st.dictionaries(
        st.sampled_from(["$and", "$or"]), st.lists(inner, min_size=1, max_size=3), min_size=1
    ),
    max_leaves=5,
)


def test_on_generated_filters(cypher):
    nodes = [{"n": n, ODD: n % 3 or None, "text": ["Ab", "aB", "b", None][n % 4]} for n in range(5)]
    cypher("UNWIND $nodes AS map CREATE (node:N) SET node = map", nodes=nodes)

    def kept(where, parameters):
        return cypher(f"MATCH (node:N) WHERE {where} RETURN node.n AS n ORDER BY n", **parameters)

    @settings(suppress_health_check=list(HealthCheck))
    @given(filters)
    def check(filter):
        parameters = {}
        assert kept(predicate(filter, parameters), parameters) == kept(*get_metadata_filter(filter))

    check()
    parameters = {}
    where = predicate({"n": {"$gt": 1, "$lt": 3}}, parameters)
    assert kept(where, parameters) == [{"n": 2}]


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ("n = 1", "must be a map"),
        ({"$or": [{}]}, "must be a map"),
        ({"$or": []}, "list of one filter or more"),
        ({"$not": [{"n": 1}]}, "no filter connective"),
        ({"n": {"$gtee": 1}}, "The nearest is '.gte'"),
        ({"n": {"$in": "abc"}}, "takes a list"),
        ({"n": {"$between": [1]}}, "two values"),
        ({"n": {"$like": 1}}, "takes a string"),
        ({"tenant": None}, "on 'tenant' takes a value, not None"),
        ({"tenant": {}}, "takes a value"),
    ],
)
def test_a_bad_filter_is_named(filter, message):
    with pytest.raises(InputError, match=message):
        predicate(filter, {})
