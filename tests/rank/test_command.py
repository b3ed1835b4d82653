import csv
import io

import pytest

FLAGS = ["--label", "N", "--score", "score", "--relationship", "R"]


@pytest.fixture
def nodes(graph):
    return graph({"a": {"score": 3, "name": "=[red]A", "year": 1999}, "b": 2.9, "c": 2.8}, ["ab"])


def test_the_table_and_the_link(cli, dg, nodes):
    done = cli("rank", *FLAGS, "--k", 2, "--write", "best")
    assert "=[red]A" in done.stdout
    assert "score_kept" in done.stdout
    assert "/browser/?" in done.stderr
    assert [pick.properties["id"] for pick in dg.rankings.get("best")] == ["a", "c"]


def test_csv(cli, nodes):
    first, second = csv.DictReader(io.StringIO(cli("rank", *FLAGS, "--k=2", "--format=csv").stdout))
    assert (first["rank"], first["element_id"], first["name"]) == ("1", nodes["a"], "'=[red]A")
    assert (second["id"], second["name"], second["covers"]) == ("c", "", "0")
    assert (first["year"], second["year"]) == ("1999", "")


def test_an_error_is_one_message(cli, nodes):
    done = cli("rank", *FLAGS, "--parameters", "{oops", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: --parameters takes JSON")
