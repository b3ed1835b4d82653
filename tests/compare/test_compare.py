import csv
import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from divgraph import InputError
from divgraph.compare.coverage import Coverage
from divgraph.core.methods import METHODS
from tests.compare.page import Page

PAPERS = {"label": "Paper", "score": "stars", "relationship": "CITES"}
HOSTILE = '</title></style><script>alert("x")</script>&amp;'
SIMILARITIES = [
    {"relationship": "CITES"},
    {"through": "CITES"},
    {"embedding": "vector"},
    {},
]


@pytest.mark.parametrize(
    "options",
    [
        *({"score": "stars", **each} for each in SIMILARITIES),
        {"relationship": "CITES", "direction": "out"},
        PAPERS | {"k": 4, "offset": 3, "group": "venue", "max_per_group": 2},
        PAPERS | {"key": "id", "seen": [0, 4], "where": "node.id > 2"},
    ],
    ids=str,
)
def test_each_row_and_drawn_list_is_what_rank_gives(papers, dg, options, tmp_path):
    options = {"label": "Paper"} | options
    table = dg.compare(coverage="field", report=tmp_path / "report.html", **options)
    assert sorted(table.index) == list(METHODS)
    titles = {}
    for method, row in table.iterrows():
        ranking = dg.rank(method=method, **options)
        titles[method] = [pick.properties["title"] for pick in ranking]
        expected = {
            name: getattr(ranking.metrics, name) for name in ("score_kept", "density", "reach")
        }
        expected["picks"] = len(ranking)
        expected["distinct"] = len({each for pick in ranking for each in pick.properties["field"]})
        assert {name: None if pd.isna(row[name]) else row[name] for name in expected} == expected
        assert row["seconds"] > 0
    default = "facility" if "embedding" in options else "gender"
    assert list(table.index[:2]) == ["top", default]
    page = Page(tmp_path / "report.html")
    if options.keys() & {"relationship", "through", "embedding"}:
        assert page.lists() == [titles["top"], titles[default]]
    assert not re.search(r"\b(nan|inf)\b", page.source)


def test_each_method_gets_only_its_own_options(papers, dg):
    table = dg.compare(methods=["mmr", "divrank"], diversity=0, direction="out", **PAPERS)
    assert list(table.index) == ["mmr", "divrank"]
    assert table.score_kept["mmr"] == 1
    walked = dg.rank(method="divrank", direction="out", **PAPERS)
    assert table.reach["divrank"] == walked.metrics.reach


def test_published_gender(papers, dg, tmp_path):
    table = dg.compare(relevance="given", w=3, report=tmp_path / "report.html", **PAPERS)
    assert table.reach["gender"] == dg.rank(relevance="given", w=3, **PAPERS).metrics.reach


def test_a_method_that_refuses_says_why(papers, cypher, dg, cli, tmp_path):
    cypher("MATCH (paper {id: 3}) SET paper.stars = -1")
    table = dg.compare(report=tmp_path / "report.html", coverage="field", **PAPERS)
    assert sorted(table.index[table.refused.isna()]) == [
        "dpp",
        "evidence",
        "facility",
        "mmr",
        "top",
    ]
    assert re.search("'Paper 3'.* is negative", table.refused["gender"])
    assert table.refused["gender"] in Page(tmp_path / "report.html").texts
    printed = cli("compare", *(f"--{name}={value}" for name, value in PAPERS.items())).stdout
    assert f"gender refused: {table.refused['gender'][:40]}" in printed


@pytest.mark.parametrize(
    ("options", "picks"),
    [({"k": 0}, 0), ({"k": 1}, 1), ({"k": 99}, 60), ({"offset": 70}, 0), ({"where": "false"}, 0),
     ({"where": "node.id = 1"}, 1)],
    ids=str,
)  # fmt: skip
def test_lists_of_any_length(papers, dg, tmp_path, options, picks):
    report = tmp_path / "report.html"
    table = dg.compare(
        methods=["top", "gender"], coverage="field", report=report, **PAPERS, **options
    )
    assert list(table.picks) == [picks, picks]
    assert ("the first 50" in Page(report).source) == (picks > 50)


def test_the_report_stands_alone_and_keeps_text_as_text(papers, cypher, dg, tmp_path):
    cypher("MATCH (paper:Paper) SET paper.title = $text, paper.`<i>` = 1", text=HOSTILE)
    report = tmp_path / "my report.html"
    where = f"node.title = '{HOSTILE}' AND $token IS NOT NULL"
    dg.compare(report=report, coverage="<i>", where=where, parameters={"token": "s3cret"}, **PAPERS)
    page = Page(report)
    assert HOSTILE in page.texts
    assert not {"script", "i", "link", "img"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert not re.search(r"url\(|@import|s3cret|my report", page.source)
    assert page.tags.count("svg") == 2 + 4 + 3  # The lists, the curves and the trade-off.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["gendre"]}, "no method 'gendre'. The nearest is 'gender'"),
        ({"method": "mmr"}, "give methods, not method"),
        ({"write": "list"}, "write is an option of rank"),
        ({"methods": ["top", "divrank"], "diversity": 1}, "would ignore diversity"),
        ({"methods": ["top", "mmr"], "direction": "out"}, "direction has no effect"),
        ({"coverage": "feild"}, "no property 'feild'. The nearest is 'field'"),
        ({"report": "absent/report.html"}, "no folder 'absent'"),
        ({"report": "."}, "is a folder"),
    ],
)
def test_bad_input(papers, dg, options, message):
    with pytest.raises(InputError, match=message):
        dg.compare(**PAPERS, **options)


def test_json_and_csv(papers, dg, cli):
    flags = ["compare", "--methods=top,mmr", "--label=Paper", "--score=stars", "--embedding=vector"]
    rows = json.loads(cli(*flags, "--format=json").stdout)
    mmr = dg.rank(label="Paper", score="stars", embedding="vector", method="mmr").metrics
    assert [row["method"] for row in rows] == ["top", "mmr"]
    assert (rows[1]["picks"], rows[1]["density"], rows[1]["reach"]) == (10, mmr.density, None)
    _, row = csv.DictReader(io.StringIO(cli(*flags, "--format=csv").stdout))
    assert (row["picks"], float(row["density"]), row["reach"]) == ("10", mmr.density, "")


VALUES = st.sampled_from("abc") | st.lists(st.sampled_from("abcd"), unique=True)


@given(st.lists(st.tuples(VALUES, st.integers(0, 9), st.booleans()), min_size=1))
def test_coverage_is_the_share_of_score_whose_value_is_listed(nodes):
    values, scores, listed = zip(*nodes, strict=True)
    found = {value for each, _, is_listed in nodes if is_listed for value in each}
    shares = [(value, score / len(each)) for each, score, _ in nodes for value in each]
    total = sum(share for _, share in shares)
    covered = sum(share for value, share in shares if value in found)
    assert Coverage(values, np.array(scores, float)).of(np.flatnonzero(listed).tolist()) == {
        "distinct": len(found),
        "coverage": pytest.approx(covered / total) if total else None,
    }
