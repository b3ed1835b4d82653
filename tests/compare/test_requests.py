"""compare over many requests, with relevant nodes, and at several diversities."""

import csv
import io
import json
import re
from statistics import mean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from divgraph import InputError
from divgraph.cli.app import results
from divgraph.cli.compare import _print_for_reading
from divgraph.compare import trials
from divgraph.compare.averages import Mean
from divgraph.rank.requests import BATCH
from tests.compare.page import Page

COMMON = {"label": "Paper", "key": "id", "relationship": "CITES"}
SCORED = COMMON | {"score": "stars"}
FLAGS = [f"--{name}={value}" for name, value in COMMON.items()]
TRUTH = ["ndcg", "recall", "complete"]


def held_out(count):
    """Each request has a seed, and one to four relevant papers of the seed's field."""
    random = np.random.default_rng(0)
    return [
        {"seeds": [id], "relevant": (id % 4 + 4 * random.choice(15, 1 + id % 4, False)).tolist()}
        for id in range(count)
    ]


def dcg(gains):
    return sum(gain / np.log2(rank + 1) for rank, gain in enumerate(gains, start=1))


def row_from_rank(dg, requests, **common):
    """One row of the table, worked out from a call of rank for each request."""
    values, catalogue = {}, set()
    for request in requests:
        options = common | request
        relevant = set(options.pop("relevant", None) or ())
        ranking = dg.rank(**options)
        ids = [pick.properties["id"] for pick in ranking]
        catalogue |= set(ids)
        found = {
            each: getattr(ranking.metrics, each) for each in ("score_kept", "density", "reach")
        }
        found["picks"] = len(ids)
        if relevant:
            ideal = ([1] * len(relevant))[: options.get("k", 10)]
            found["ndcg"] = dcg(id in relevant for id in ids) / dcg(ideal)
            found["recall"] = len(relevant & set(ids)) / len(relevant)
            found["complete"] = int(relevant <= set(ids))
        for name, value in found.items():
            values.setdefault(name, []).extend([] if value is None else [value])
    row = {name: mean(each) for name, each in values.items() if each}
    for name in "ndcg", "recall":
        interval = stats.ttest_1samp(values[name], 0).confidence_interval()
        row[f"{name}_low"], row[f"{name}_high"] = np.clip(interval, 0, 1)
    judged = len(values["complete"])
    wilson = stats.binomtest(sum(values["complete"]), judged).proportion_ci(method="wilson")
    row["complete_low"], row["complete_high"] = wilson
    return row | {"judged": judged, "catalogue": len(catalogue)}


def assert_row(row, expected):
    assert row.drop("seconds").dropna().to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (2 * BATCH + 3, {}),
        (8, {"k": 3, "offset": 2}),
        (8, {"seen": [4, 5], "group": "venue", "max_per_group": 1}),
        (8, {"relationship": None, "embedding": "vector", "walk": "CITES"}),
    ],
    ids=str,
)
def test_the_rows_are_the_means_of_what_rank_gives(papers, dg, count, options):
    requests, common = held_out(count), COMMON | options
    table = dg.compare(requests=requests, methods=["top", "gender", "dpp"], **common)
    assert list(table.index) == ["top", "gender", "dpp"]
    for method, row in table.iterrows():
        assert_row(row, row_from_rank(dg, requests, method=method, **common))


def test_requests_of_all_kinds_together(papers, dg):
    requests = [
        *held_out(4),
        {"seeds": [5]},
        {"seeds": [6], "relevant": []},
        {"seeds": [7], "relevant": None, "diversity": 0.9},
        {"seeds": [8], "relevant": [8, 12, 12, 16], "exclude": [16], "k": 30},
        {"score": "stars", "relevant": list(range(40)), "k": 2},
        {"score": "stars", "where": "node.id < 2", "relevant": [0, 1, 2]},
        {"score": "stars", "where": "false", "relevant": [0]},
    ]
    row = dg.compare(requests, methods="mmr", diversity=0.2, **COMMON).loc["mmr"]
    assert_row(row, row_from_rank(dg, requests, method="mmr", diversity=0.2, **COMMON))
    assert row["judged"] == 8


def test_several_diversities_give_a_row_each(papers, dg):
    requests = held_out(8)
    table = dg.compare(requests, methods=["top", "mmr"], diversity=[0.8, 0, 0.8], **COMMON)
    assert table.index.names == ["method", "diversity"]
    assert list(table.index.get_level_values("method")) == ["top", "mmr", "mmr"]
    assert pd.isna(table.index[0][1])
    for diversity in 0.8, 0:
        expected = row_from_rank(dg, requests, method="mmr", diversity=diversity, **COMMON)
        assert_row(table.loc["mmr", diversity], expected)


def test_one_query_takes_relevant_and_several_diversities(papers, dg, tmp_path):
    options = SCORED | {"methods": ["top", "mmr"], "relevant": [0, 1, 2, 3], "k": 30}
    report = tmp_path / "report.html"
    table = dg.compare(diversity=np.linspace(0, 1, 3), report=report, **options)
    for diversity in 0, 0.5, 1:
        single = dg.compare(diversity=diversity, **options)
        assert list(single.index) == ["top", "mmr"]
        assert list(single.columns[4:]) == [*TRUTH, "seconds", "refused"]
        assert_row(
            table.loc["mmr", diversity], single.loc["mmr"].drop("seconds").dropna().to_dict()
        )
    drawn = dg.rank(method="mmr", diversity=0.5, k=30, **SCORED)
    assert Page(report).lists()[1] == [pick.properties["title"] for pick in drawn]
    assert "relevant</span>" not in Page(report).source


def test_relevant_nodes_are_named_like_any_and_change_no_list(papers, dg):
    first, second, third = dg.rank(method="top", k=3, **SCORED)
    node = dg.driver.execute_query("MATCH (p {id: $id}) RETURN p", id=third.properties["id"])
    named = [first, first.element_id, str(second.properties["id"]), node.records[0][0]]
    judged = dg.compare(iter([{"relevant": iter(named)}]), k=3, **SCORED)
    assert list(judged.loc["top", [*TRUTH, "ndcg_low", "ndcg_high"]]) == [1, 1, 1, 0, 1]
    blind = dg.compare([{}], k=3, **SCORED).drop(columns="seconds")
    assert list(blind.columns) == [
        "picks",
        "score_kept",
        "density",
        "reach",
        "catalogue",
        "refused",
    ]
    pd.testing.assert_frame_equal(judged[blind.columns], blind)


def test_with_only_empty_lists_of_relevant_nodes_nothing_is_judged(papers, dg):
    row = dg.compare([{"relevant": []}], methods="top", **SCORED).loc["top"]
    assert row["judged"] == 0
    assert row[TRUTH].isna().all()


def test_a_method_that_refuses_some_requests_has_no_means(papers, cypher, dg, cli, tmp_path):
    cypher("MATCH (paper {id: 3}) SET paper.stars = -1")
    requests = [{"exclude": [id], "relevant": [0]} for id in (3, 4, 3, 5, 3)]
    report = tmp_path / "report.html"
    table = dg.compare(requests, methods=["top", "gender"], report=report, **SCORED)
    assert re.match("2 of 5 requests. Request 2: .* is negative", table.refused["gender"])
    assert table.loc["gender"].drop("refused").isna().all()
    assert table.judged["top"] == 5
    assert table.refused["gender"] in Page(report).texts
    flags = ["--methods=top,gender", "--diversity=0.2,0.4", "--score=stars", *FLAGS]
    printed = cli("compare", "--each=RETURN [0] AS relevant", *flags).stdout
    assert printed.count("gender refused: 1 of 1 requests") == 1


def test_each_request_is_read_once_and_progress_is_told(papers, dg, monkeypatch):
    reads, told, pools = [], [], trials.pools
    monkeypatch.setattr(trials, "pools", lambda *given: reads.append(1) or pools(*given))
    options = {"methods": ["top", "mmr"], "diversity": [0.2, 0.4], **COMMON}
    dg.compare(held_out(BATCH + 1), progress=lambda *step: told.append(step), **options)
    assert len(reads) == BATCH + 1
    assert told == [("Comparing", done, BATCH + 1) for done in (0, BATCH, BATCH + 1)]


@pytest.mark.parametrize(
    ("requests", "options", "message"),
    [
        ([], {}, "^There are no requests"),
        ({"seeds": [1]}, {}, "^requests must be a list of maps"),
        ([{}, 3], {}, "^Request 2: A request must be a map"),
        ([{"relevant": [99]}, {"relevent": [1]}], {}, "^Request 2: .* nearest is 'relevant'"),
        ([{}] * BATCH + [{"relevant": [99]}], {}, "^Request 21: relevant: no 'Paper' node .* 99"),
        ([{"relevant": 1}], {}, "^Request 1: relevant must be a list of nodes"),
        ([{"write": "a"}], {}, "^Request 1: write is an option of rank"),
        ([{}, {"methods": ["top"]}], {}, "^Request 2: methods is for the whole comparison"),
        ([{"coverage": "venue"}], {}, "^Request 1: coverage is for the whole comparison"),
        ([{"diversity": [0, 1]}], {}, "^Request 1: A list of diversities is for the whole"),
        ([{"diversity": 1}], {"diversity": [0, 1]}, "^Request 1: A list of diversities"),
        ([{}], {"k": -1}, "^k must be"),
        ([{}], {"diversity": []}, "^diversity must hold at least one"),
        ([{}], {"diversity": [0.5, 2]}, "^Each diversity must be a number from 0 to 1, not 2"),
        ([{}], {"diversity": [0.5], "relevance": "given"}, "not both"),
        ([{}], {"diversity": [0.5], "methods": "top"}, "would ignore diversity"),
    ],
)
def test_bad_input(papers, dg, requests, options, message):
    with pytest.raises(InputError, match=message):
        dg.compare(requests, **SCORED | {"methods": ["top", "gender"]} | options)


@pytest.mark.parametrize("diversity", [None, [0.6, 0.3]])
def test_the_report_has_the_intervals_and_the_curves(papers, dg, tmp_path, diversity):
    report = tmp_path / "report.html"
    requests = [each | {"where": "node.title <> 'private'"} for each in held_out(6)]
    options = {"methods": ["top", "mmr"], "diversity": diversity, "coverage": "field", **COMMON}
    table, page = dg.compare(requests, report=report, **options), Page(report)
    plain = dg.compare(requests, **options)
    pd.testing.assert_frame_equal(table.drop(columns="seconds"), plain.drop(columns="seconds"))
    for row in table.itertuples():
        assert f"{row.ndcg_low:.3f}–{row.ndcg_high:.3f}" in page.texts
    value = diversity[0] if diversity else 0.75
    expected = row_from_rank(dg, requests, method="mmr", diversity=value, **COMMON)
    assert f"mmr, diversity {value}: {expected['ndcg']:.3f}" in page.texts
    assert page.tags.count("svg") == 7
    assert not re.search(r"\b(nan|inf|private)\b", page.source)


def test_a_report_on_requests_without_candidates(papers, dg, tmp_path):
    report = tmp_path / "report.html"
    table = dg.compare([{"where": "false", "relevant": [1]}], report=report, **SCORED)
    assert (table[["picks", "catalogue", *TRUTH]] == 0).all(axis=None)
    assert "one request" in Page(report).source


def test_the_command_reads_a_file_or_a_query(papers, dg, cli, tmp_path):
    requests = [{"seeds": [id], "relevant": [id + 4, id + 8]} for id in range(6)]
    file = tmp_path / "requests.jsonl"
    file.write_text("\n".join(map(json.dumps, requests)))
    each = "--each=UNWIND range(0, 5) AS id RETURN [id] AS seeds, [id + 4, id + 8] AS relevant"
    flags = ["--methods=top,mmr", "--diversity=0.2,0.7", *FLAGS]
    table = dg.compare(requests, methods=["top", "mmr"], diversity=[0.2, 0.7], **COMMON)

    rows = json.loads(cli("compare", str(file), *flags, "--format=json").stdout)
    assert [row["diversity"] for row in rows] == [None, 0.2, 0.7]
    assert [row["ndcg_high"] for row in rows] == list(table.ndcg_high)
    rows = csv.DictReader(io.StringIO(cli("compare", each, *flags, "--format=csv").stdout))
    assert [float(row["recall"]) for row in rows] == list(table.recall)
    printed = cli("compare", each, *flags).stdout
    assert "Requests with relevant nodes: 6." in printed
    assert all(f"{each:.3f}" in printed for each in table.ndcg)

    single = cli("compare", each, "--methods=mmr", "--diversity=0.2", *FLAGS, "--format=json")
    assert "diversity" not in json.loads(single.stdout)[0]


def test_a_narrow_terminal_gets_the_table_in_parts(papers, dg, monkeypatch):
    table = dg.compare(held_out(3), methods="mmr", diversity=[0.5], coverage="field", **COMMON)
    monkeypatch.setattr(results, "width", 60)
    with results.capture() as printed:
        _print_for_reading(table, 10)
    assert {"score_kept", "coverage", "catalogue", "complete"} <= set(printed.get().split())


@given(st.lists(st.floats(0, 1), min_size=1), st.lists(st.booleans(), min_size=1))
def test_an_interval_holds_its_mean_and_stays_between_0_and_1(shares, flags):
    for values, interval in (shares, Mean.student_interval), (flags, Mean.wilson_interval):
        running = Mean()
        for value in values:
            running.add(value)
        low, high = interval(running)
        assert running.value == pytest.approx(mean(values))
        assert 0 <= low <= running.value <= high <= 1
