"""From two CSV files to an answer list, with only `divgraph` commands."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from divgraph.cli import embed, load, rank  # noqa: F401  (Each adds its commands.)
from divgraph.cli.app import app

PASSAGES = 20  # Those of the first question, with its distractors.


@pytest.fixture
def cli(connection):
    """In this process, to be quick. The example of docs/embedding.md runs the real command."""

    def run(*arguments):
        words, variables = list(map(str, arguments)), connection.environment()
        done = CliRunner().invoke(app, words, env=variables, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    return run


def test_musique(embedding_model, data, driver, cli, tmp_path):
    folder = data / "judged" / "musique"
    passages = pd.read_json(folder / "passages.jsonl.gz", lines=True, nrows=PASSAGES)
    question, evidence = pd.read_json(folder / "questions.jsonl.gz", lines=True).iloc[0]
    passages[["id", "title", "text"]].to_csv(tmp_path / "passages.csv", index=False)
    mentions = passages[["id", "entities"]].explode("entities")
    mentions.to_csv(tmp_path / "mentions.csv", index=False, header=["passage", "entity"])

    cli("load", "documents", tmp_path / "passages.csv")
    cli(
        *("load", "edges", tmp_path / "mentions.csv", "--merge", "--type=MENTIONS"),
        *("--source-column=passage", "--label=Document"),
        *("--target-column=entity", "--target-label=Entity"),
    )
    summary = json.loads(cli("embed", "--text=title", "--text=text", "--format=json").stdout)
    assert summary["embedded"] == PASSAGES
    ranked = cli(
        *("rank", "--search", question, "--index=document_text", "--index", summary["index"]),
        *("--through=MENTIONS", "--method=evidence", "--k=8", "--format=json"),
    )
    picks = [pick["properties"] for pick in json.loads(ranked.stdout)["picks"]]
    assert {int(pick["id"]) for pick in picks} >= set(evidence)
    assert picks[0].keys() == {"id", "title", "text"}
