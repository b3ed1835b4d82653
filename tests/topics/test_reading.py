"""What does not fit in one row is read all the same."""

import pytest

from divgraph.store.bolt import BoltDatabase
from divgraph.store.nodes import long_values_of
from divgraph.store.values import read_column


@pytest.mark.parametrize("most", [9, 10])
def test_more_values_than_a_row_holds(driver, most):
    def read(runner):
        return read_column(runner, "UNWIND range(1, $last) AS i", "[i]", most, last=10)

    assert sorted(BoltDatabase(driver).read(read)) == [[i] for i in range(1, 11)]


def test_long_short_and_missing_values_keep_their_places(driver, cypher):
    values = ["short", "long" * 2000, None, [0.5] * 501, [1, 2], 7, "longer" * 2000]
    statement = "CREATE (node {value: $value}) RETURN id(node) AS id"
    ids = [cypher(statement, value=value)[0]["id"] for value in values]
    found = BoltDatabase(driver).read(
        lambda runner: long_values_of(runner, [-1, *ids] * 300, "value")
    )
    assert found == [None, *values] * 300
