"""A `DivGraphLoad` node for each load, by which a rerun is told from another source."""

from uuid import uuid4

from divgraph.errors import DivGraphError
from divgraph.store.runner import Runner
from divgraph_loaders.schema import count

LABEL = "DivGraphLoad"
_ENTRY = f"(load:{LABEL} {{fingerprint: $fingerprint}})"


class Entry:
    """`nodes` counts the load's nodes in the database. It rises in the transaction that adds them,
    so if more of the load's ids are stored than that, something else stored them."""

    def __init__(self, fingerprint: str) -> None:
        self._fingerprint = fingerprint
        self._run = uuid4().hex

    def nodes(self, runner: Runner) -> int:
        statement = f"MATCH {_ENTRY} RETURN sum(load.nodes)"
        return int(runner.one(statement, fingerprint=self._fingerprint)[0])

    def begin(self, format: str, labels: list[str], nodes: int, runner: Runner) -> None:
        for fingerprint, their_labels in runner.run(
            f"MATCH (load:{LABEL}) WHERE load.nodes > 0 RETURN load.fingerprint, load.labels"
        ):
            if not any(count(label, runner) for label in their_labels):  # The user deleted it all.
                runner.run(f"MATCH {_ENTRY} DETACH DELETE load", fingerprint=fingerprint)
        statement = f"""
            MERGE {_ENTRY} SET load += $entry
            SET load.nodes = CASE WHEN load.nodes > $nodes THEN load.nodes ELSE $nodes END"""
        entry = {"format": format, "labels": labels, "run": self._run, "finished": False}
        runner.run(statement, fingerprint=self._fingerprint, entry=entry, nodes=nodes)

    def add(self, nodes: int, runner: Runner) -> None:
        """End a transaction: count its new nodes, and undo it if a later run has taken over."""
        statement = f"MATCH {_ENTRY} SET load.nodes = load.nodes + $nodes RETURN collect(load.run)"
        if runner.one(statement, fingerprint=self._fingerprint, nodes=nodes)[0] != [self._run]:
            raise DivGraphError("The same load was started again, and that run will complete it.")

    def finish(self, nodes: int, runner: Runner) -> None:
        statement = f"MATCH {_ENTRY} SET load.finished = true, load.nodes = $nodes"
        runner.run(statement, fingerprint=self._fingerprint, nodes=nodes)


def has_finished(format: str, runner: Runner) -> bool:
    statement = f"MATCH (load:{LABEL} {{format: $format, finished: true}}) RETURN load"
    return any(
        sum(count(label, runner) for label in load["labels"]) >= load["nodes"]
        for [load] in runner.run(statement, format=format)
    )
