"""A local database that release 0.1.0 filled is whole for today's code."""

import csv
import io
import json
import os
import subprocess
import sys
import tarfile
from dataclasses import asdict
from pathlib import Path

import pytest

import divgraph
import divgraph_loaders
from divgraph.local.server import LocalServer
from tests.faults.support import command
from tests.topics.library import PARENTS, documents

pytestmark = pytest.mark.slow

RELEASE = "91be207"
CHECKOUT = Path(__file__).parents[2]
LOADS = {
    "taxonomy": {},
    "documents": {},
    "edges": {"label": "Document", "type": "CITES", "merge": True},
}
DOCUMENTS, FILED = 60, 40
INTERFACES = ("python", "cypher", "cli")
# Each interface replaces one ranking and model of the release's, and drops another as it is.
NAMES = [f"{fate} by {each}" for each in INTERFACES for fate in ("replaced", "dropped")]


def export_release(folder):
    try:
        archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", RELEASE])
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs git, and a clone whose history has {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as sources:
        sources.extraction_filter = getattr(tarfile, "data_filter", None)  # New in Python 3.11.4.
        sources.extractall(folder)
    (folder / "cypher").rename(folder / "plugin" / "divgraph_cypher")  # As in its wheel.
    return os.pathsep.join(str(folder / name) for name in ("plugin", "loaders"))


def write_files(folder):
    tables = {
        "taxonomy": [("topic", "parent"), *PARENTS.items()],
        "documents": [("id", "text", "topic")]
        + [
            (each["id"], each["text"], each["kind"] if each["number"] < FILED else "")
            for each in documents(DOCUMENTS)
        ],
        "edges": [("citing", "cited")]
        + [
            (f"d{i}", f"d{(i * i + step) % DOCUMENTS}") for i in range(DOCUMENTS) for step in (1, 7)
        ],
    }
    for format, rows in tables.items():
        with (folder / f"{format}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    (folder / "loads.json").write_text(json.dumps(LOADS))


class Upgraded:
    """Today's server on the release's data, and what the release read from that data."""

    def __init__(self, folder, connection, driver):
        self.folder, self.connection, self.driver = folder, connection, driver
        self.dg = divgraph.DivGraph(driver)
        self.found = json.loads((folder / "found.json").read_text())

    def cypher(self, statement, **parameters):
        return [record.data() for record in self.driver.execute_query(statement, parameters)[0]]

    def cli(self, *arguments):
        process = command(self.connection.environment(), *arguments)
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output

    def contents(self):
        """Every node and relationship, by its id."""
        rows = self.cypher(
            """
            MATCH (n) RETURN elementId(n) AS id, labels(n)[0] AS kind, properties(n) AS values
            UNION ALL
            MATCH ()-[r]->() RETURN elementId(r) AS id, type(r) AS kind, properties(r) AS values
            """
        )
        # Each run of a load marks the load's node as its own.
        return {row["id"]: (row["kind"], row["values"] | {"run": None}) for row in rows}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    path = export_release(folder / "release")
    write_files(folder)
    server = LocalServer(folder)
    try:
        fill = [sys.executable, "-P", Path(__file__).with_name("fill.py"), folder, folder, *NAMES]
        subprocess.run(fill, env=os.environ | {"PYTHONPATH": path}, check=True)
        connection = server.start()
        with connection.driver() as driver:
            database = Upgraded(folder, connection, driver)
            assert all(folder in Path(file).parents for file in database.found["sources"])
            yield database
    finally:
        server.stop()


def test_the_rankings_read_the_same(upgraded):
    picks = upgraded.found["picks"]
    assert upgraded.dg.rankings.list() == sorted(NAMES)
    ranking = upgraded.dg.rankings.get(NAMES[0])
    assert len(picks) == 10
    for pick, then in zip(ranking, picks, strict=True):
        assert then.items() <= asdict(pick).items()
    assert upgraded.found["metrics"].items() <= asdict(ranking.metrics).items()
    assert upgraded.cypher(
        """
        MATCH (owner)<-[:RANKED_FOR]-(:DiverseRanking {name: $name})-[pick:RANKED]->(node)
        RETURN owner.id AS owner, node.id AS id ORDER BY pick.rank
        """,
        name=NAMES[0],
    ) == [{"owner": "d0", "id": pick["properties"]["id"]} for pick in picks]


def test_the_model_predicts_the_same(upgraded):
    name = NAMES[0]
    by_python = map(asdict, upgraded.dg.topics.predict(name, texts=["purr fur"], k=3))
    by_cypher = upgraded.cypher(
        "CALL divgraph.topics.predict($name, {texts: ['purr fur'], k: 3}) "
        "YIELD topic, distance, margin RETURN topic.id AS topic, distance, margin",
        name=name,
    )
    by_cli = json.loads(
        upgraded.cli("topics", "predict", name, "purr fur", "--k=3", "--format=json")
    )
    for rows in (by_python, by_cypher, by_cli):
        for row, then in zip(rows, upgraded.found["predictions"], strict=True):
            for field in ("topic", "distance", "margin"):
                assert row[field] == pytest.approx(then[field])
    assert upgraded.dg.topics.list() == sorted(NAMES)


def test_the_labels_are_current(upgraded):
    name, before = NAMES[0], upgraded.contents()
    assert [kind for kind, _ in before.values()].count("LABELED_AS") == len(NAMES) * (
        DOCUMENTS - FILED
    )
    assert upgraded.dg.topics.write(name).labelled == 0
    assert upgraded.cypher("CALL divgraph.topics.write($name)", name=name)[0]["labelled"] == 0
    assert json.loads(upgraded.cli("topics", "write", name, "--format=json"))["labelled"] == 0
    assert upgraded.contents() == before


def test_the_same_loads_change_nothing(upgraded):
    before = upgraded.contents()
    for format, options in LOADS.items():
        file = upgraded.folder / f"{format}.csv"
        assert divgraph_loaders.is_loaded(upgraded.driver, format)
        assert divgraph_loaders.load(upgraded.driver, format, file, **options).new == 0
    upgraded.cli("load", "documents", upgraded.folder / "documents.csv")
    assert upgraded.contents() == before


def test_each_can_be_replaced_and_dropped_leaving_only_what_was_loaded(upgraded):
    """This one comes last, as it uses the data up."""
    dg, cypher, cli = upgraded.dg, upgraded.cypher, upgraded.cli
    kinds = {"Document", "Topic", "CITES", "HAS_TOPIC", "SUBTOPIC_OF", "DivGraphLoad"}
    before = upgraded.contents()
    loaded = {id: each for id, each in before.items() if each[0] in kinds}

    name = "replaced by python"
    dg.rank(label="Document", relationship="CITES", k=3, write=name)
    dg.topics.fit(name)
    labelled = [dg.topics.write(name).labelled]

    name = "replaced by cypher"
    config = {"label": "Document", "relationship": "CITES", "k": 3}
    cypher("CALL divgraph.rank.write($name, $config)", name=name, config=config)
    cypher("CALL divgraph.topics.fit($name)", name=name)
    labelled.append(cypher("CALL divgraph.topics.write($name)", name=name)[0]["labelled"])

    name = "replaced by cli"
    cli("rank", "--label=Document", "--relationship=CITES", "--k=3", f"--write={name}")
    cli("topics", "fit", name)
    labelled.append(json.loads(cli("topics", "write", name, "--format=json"))["labelled"])

    assert labelled == [DOCUMENTS - FILED] * len(INTERFACES)
    assert [len(dg.rankings.get(name)) for name in NAMES] == [3, 10] * len(INTERFACES)
    # Each new ranking has seven picks fewer and no owner. Nothing else is added or left over.
    assert len(upgraded.contents()) == len(before) - 8 * len(INTERFACES)

    for fate in ("replaced", "dropped"):
        assert dg.rankings.drop(f"{fate} by python")
        assert dg.topics.drop(f"{fate} by python")
        for kind in ("rank", "topics"):
            assert cypher(f"CALL divgraph.{kind}.drop('{fate} by cypher')")[0]["dropped"]
        assert dg.rankings.drop(f"{fate} by cli")  # There is no command for it.
        cli("topics", "drop", f"{fate} by cli")
    assert upgraded.contents() == loaded
