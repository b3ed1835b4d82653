"""A `DivGraphLoad` node for each load, by which a rerun is told from another source."""

from uuid import uuid4

from divgraph.errors import DivGraphError, InputError
from divgraph.store.ownership import LOAD, own_node
from divgraph.store.runner import Runner
from divgraph_loaders.schema import count

_NODE = f"(load:{LOAD} {{fingerprint: $fingerprint}})"
_IS_OURS = own_node("load", LOAD)
_ENTRY = f"MATCH {_NODE} WHERE {_IS_OURS}"
_ENTRIES = f"MATCH (load:{LOAD}) WHERE {_IS_OURS}"


class TakenOverError(DivGraphError):
    """A later run of the same load has begun."""


class Entry:
    """The ledger's node for one load.

    Its property `nodes` counts the load's nodes, and rises in the transaction that adds them. So
    if the database holds more of the load's ids than that, another source stored them.
    """

    def __init__(self, fingerprint: str) -> None:
        self._fingerprint = fingerprint
        self._run = uuid4().hex

    def nodes(self, runner: Runner) -> int:
        statement = f"{_ENTRY} RETURN sum(load.nodes)"
        return int(runner.one(statement, fingerprint=self._fingerprint)[0])

    def begin(self, format: str, labels: list[str], nodes: int, runner: Runner) -> None:
        for fingerprint, their_labels in runner.run(
            f"{_ENTRIES} AND load.nodes > 0 RETURN load.fingerprint, load.labels"
        ):
            if not any(count(label, runner) for label in their_labels):  # The user deleted it all.
                reset = f"{_ENTRY} SET load.nodes = 0, load.finished = false"
                runner.run(reset, fingerprint=fingerprint)
        statement = f"""
            MERGE {_NODE} ON CREATE SET load += $entry
            WITH load WHERE {_IS_OURS}
            SET load += $entry
            SET load.nodes = CASE WHEN load.nodes > $nodes THEN load.nodes ELSE $nodes END
            RETURN count(*)"""
        entry = {"format": format, "labels": labels, "run": self._run, "finished": False}
        if not runner.one(statement, fingerprint=self._fingerprint, entry=entry, nodes=nodes)[0]:
            raise InputError(
                f"A {LOAD} node that divgraph did not store has this load's fingerprint, "
                f"{self._fingerprint!r}. Change it, or load with another --id-prefix."
            )

    def add(self, nodes: int, runner: Runner) -> None:
        """End a transaction: count its new nodes, and undo it if a later run has taken over."""
        statement = f"{_ENTRY} SET load.nodes = load.nodes + $nodes RETURN collect(load.run)"
        if runner.one(statement, fingerprint=self._fingerprint, nodes=nodes)[0] != [self._run]:
            raise TakenOverError("The same load was started again, and that run will complete it.")

    def finish(self, nodes: int, runner: Runner) -> None:
        statement = f"{_ENTRY} SET load.finished = true, load.nodes = $nodes"
        runner.run(statement, fingerprint=self._fingerprint, nodes=nodes)


def has_finished(format: str, runner: Runner) -> bool:
    statement = f"""
        {_ENTRIES} AND load.format = $format AND load.finished RETURN load.labels, load.nodes"""
    return any(
        sum(count(label, runner) for label in labels) >= nodes
        for labels, nodes in runner.run(statement, format=format)
    )
