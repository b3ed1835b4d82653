"""Which process the local server is, and on which ports."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from divgraph.local.files import read_or_empty, write_private
from divgraph.local.releases import RELEASES
from divgraph.local.settings import Ports, ports_in

STARTED = " Started."  # What Neo4j prints when it is up.


class State(NamedTuple):
    process: psutil.Process
    ports: Ports | None  # None while it is starting or stopping.


def home_argument(home: Path) -> str:
    return f"--home-dir={home}"


def save_state(home: Path, pid: int, ports: Ports, *, ready: bool) -> None:
    write_private(home / "state.json", json.dumps({"pid": pid, **ports._asdict(), "ready": ready}))


def forget_state(home: Path) -> None:
    (home / "state.json").unlink(missing_ok=True)


def find_state(home: Path) -> State | None:
    """The running server, from state.json or, if that is lost or wrong, from the process table."""
    return _saved_state(home) or _observed_state(home)


def _saved_state(home: Path) -> State | None:
    with suppress(ValueError, TypeError, LookupError, OverflowError, psutil.Error):
        saved = json.loads(read_or_empty(home / "state.json"))
        process, ports = psutil.Process(saved["pid"]), Ports(saved["bolt"], saved["http"])
        # The system may have given the id to another process since.
        if _is_server(process, home):
            if saved["ready"] is False:
                return State(process, None)
            if _listens(process, ports):
                return State(process, ports)
    return None


def _observed_state(home: Path) -> State | None:
    user = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # Anyone can give a process this command line, and would then be sent the password.
            if _is_server(process, home) and process.username() == user:
                ports = ports_in(read_or_empty(home / "conf" / "neo4j.conf"))
                started = STARTED in read_or_empty(home / "console.log")
                if not (ports and started and _listens(process, ports)):
                    return State(process, None)
                with suppress(OSError):  # On a full disk, the next call looks again.
                    save_state(home, process.pid, ports, ready=True)
                return State(process, ports)
    return None


def _is_server(process: psutil.Process, home: Path) -> bool:
    words = process.cmdline()
    is_neo4j = any(release.main_class in words for release in RELEASES.values())
    return is_neo4j and home_argument(home) in words


def _listens(process: psutil.Process, ports: Ports) -> bool:
    sockets = process.net_connections("tcp")
    return any(s.status == psutil.CONN_LISTEN and s.laddr.port == ports.bolt for s in sockets)
