"""Start, find and stop the local server."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock
from platformdirs import user_data_path

from divgraph.base.processes import await_end
from divgraph.base.progress import Progress, silent
from divgraph.base.spelling import unknown
from divgraph.errors import DivGraphError, InputError
from divgraph.jar.build import write_jar
from divgraph.jar.maven import PINS, fetch
from divgraph.local.disk import check_space, free_megabytes, is_full, repair_logs
from divgraph.local.health import database_failure
from divgraph.local.password import Password
from divgraph.local.releases import LATEST, RELEASES
from divgraph.local.settings import (
    ANY_PORTS,
    HOST,
    STANDARD_PORTS,
    Ports,
    as_conf,
    free_ports,
    private_settings,
)
from divgraph.local.state import STARTED, find_state, forget_state, home_argument, save_state
from divgraph.store.connection import Connection
from divgraph.store.schema import constraints

_JAVA_FLAGS = (
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    ),
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-XX:+UseG1GC",
)
_TIMEOUT_SECONDS = 300


class _PortTakenError(DivGraphError):
    """Another program took a port while Neo4j was starting."""


class LocalServer:
    """A Neo4j with divgraph's procedures in it, which only this machine can reach.

    Its data lives under `home`: by default DIVGRAPH_HOME, or the platform's data folder. Only
    that default server asks for Neo4j's usual ports. `heap` is a size such as "4g" (by default a
    quarter of the memory), `settings` go into neo4j.conf, and `plugins` are folders of more jars.
    """

    def __init__(
        self,
        home: Path | None = None,
        *,
        release: str = LATEST,
        heap: str | None = None,
        settings: Mapping[str, str] | None = None,
        plugins: Sequence[Path] = (),
    ) -> None:
        if release not in RELEASES:
            raise unknown("supported release", release, RELEASES)
        chosen = home or os.environ.get("DIVGRAPH_HOME") or user_data_path("divgraph")
        self.home = Path(chosen).expanduser().resolve() / "neo4j"
        self.log = self.home / "console.log"
        self._release = release
        self._heap = heap
        self._settings = RELEASES[release].settings | dict(settings or {})
        self._plugins = plugins
        self._wanted_ports = ANY_PORTS if home else STANDARD_PORTS
        self._password = Password(self.home)

    def status(self) -> Connection | None:
        """How to reach the server, if it is running. Its database may have failed: see `check`."""
        state = find_state(self.home)
        if state is None or state.ports is None:
            return None
        connection = self._connection(state.ports)
        return connection if connection.password else self._password.log_in(connection)

    def check(self) -> Connection:
        """How to reach the server. Raises unless it runs, lets us in, and its database works."""
        connection = self._logged_in()
        if connection is None:
            raise DivGraphError("The local server is not running. Start it with: divgraph db start")
        if failure := database_failure(connection):
            raise self._database_error(failure)
        return connection

    def start(self, progress: Progress = silent) -> Connection:
        """Start the server, or restart it if its database has failed. It outlives this process."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.home / "lock"):
            connection = self._logged_in()
            if connection and not database_failure(connection):
                return connection
            return self._restart(progress)

    def reset_password(self, progress: Progress = silent) -> Connection:
        """Give the user neo4j a new random password, and start the server anew. The data stays."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.home / "lock"):
            return self._restart(progress, new_password=True)

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.home.exists():
            return self._stop()  # A server goes on running when its folder is deleted.
        with FileLock(self.home / "lock"):
            return self._stop()

    def process(self) -> psutil.Process | None:
        """The server's process, also while it starts."""
        state = find_state(self.home)
        return state.process if state else None

    def _logged_in(self) -> Connection | None:
        connection = self.status()
        return self._password.log_in(connection) if connection else None

    def _stop(self) -> bool:
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                if not self._await_stop(process):
                    process.kill()  # The next start recovers from the transaction log.
                    await_end(process, every=0.05, timeout=_TIMEOUT_SECONDS)
        forget_state(self.home)
        return process is not None

    def _await_stop(self, process: psutil.Process) -> bool:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not await_end(process, every=0.05, timeout=3):
            # On a full disk, Neo4j tries for ever to write its pages.
            if time.monotonic() > deadline or (self.home.exists() and is_full(self.home)):
                return False
        return True

    def _restart(self, progress: Progress, *, new_password: bool = False) -> Connection:
        check_space(self.home)
        self._stop()  # Also the server that a killed start left behind.
        repair_logs(self.home)
        library = fetch(PINS / f"neo4j-{self._release}.sha256", progress)
        java = self._prepare(library, progress)
        progress("Starting Neo4j", 0, 1)
        self._configure(ANY_PORTS)
        # A new system database needs a password of ours, or it accepts Neo4j's default one.
        if not (self.home / "data" / "databases" / "system").exists():
            self._password.set_initial(java, self._run_tool)
        elif new_password:
            self._password.reset(java, library, self._run_tool)
        self._password.candidates()  # Raises if the password is lost, before a slow start.
        try:
            connection = self._launch(java, free_ports(self._wanted_ports))
        except _PortTakenError:
            connection = self._launch(java, free_ports(ANY_PORTS))
        progress("Starting Neo4j", 1, 1)
        return connection

    def _prepare(self, library: Path, progress: Progress) -> list[str]:
        """Fetch and install what the server needs, and return the command that runs Java on it."""
        java = RELEASES[self._release].java()
        browser = fetch(PINS / "browser.sha256", progress)
        for name in ("conf", "import", "plugins"):
            (self.home / name).mkdir(exist_ok=True)
        write_jar(self.home / "plugins", progress=progress)
        for folder in self._plugins:
            for jar in folder.glob("*.jar"):
                (self.home / "plugins" / jar.name).write_bytes(jar.read_bytes())
        folders = (library, browser, self.home / "plugins")
        class_path = os.pathsep.join(str(folder / "*") for folder in folders)
        heap = [f"-Xmx{self._heap}"] if self._heap else []
        return [str(java), *_JAVA_FLAGS, *heap, "-cp", class_path]

    def _configure(self, ports: Ports) -> None:
        settings = private_settings(ports) | self._settings
        (self.home / "conf" / "neo4j.conf").write_text(as_conf(settings), encoding="utf-8")

    def _run_tool(self, command: list[str], **options: Any) -> None:
        """Run a program with its output in the log, which the error quotes if it fails."""
        with self.log.open("wb") as log:
            if subprocess.run(command, stdout=log, stderr=log, **options).returncode != 0:
                raise self._start_error()

    def _launch(self, java: list[str], ports: Ports) -> Connection:
        self._configure(ports)
        main = RELEASES[self._release].main_class
        folders = home_argument(self.home), f"--config-dir={self.home / 'conf'}"
        with self.log.open("wb") as log:
            process = psutil.Popen(
                [*java, main, *folders, "--console-mode"],
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            save_state(self.home, process.pid, ports, ready=False)
            self._await_start(process)
            connection = self._password.log_in(self._connection(ports))
            if failure := database_failure(connection):
                raise self._database_error(failure)
            with connection.open() as database:
                for label in constraints():
                    # The user's own nodes may be in the way, and only a running server lets them
                    # mend that. The first write that needs the constraint says so.
                    with suppress(InputError):
                        database.apply_schema(label)
            save_state(self.home, process.pid, ports, ready=True)
        except BaseException:
            self._stop()
            raise
        return connection

    def _await_start(self, process: psutil.Popen) -> None:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while STARTED.encode() not in self.log.read_bytes():
            if process.poll() is not None or time.monotonic() > deadline:
                raise self._start_error()
            check_space(self.home, megabytes=1)  # On a full disk the log would never say so.
            time.sleep(0.05)

    def _start_error(self) -> DivGraphError:
        check_space(self.home, megabytes=1)
        lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()
        causes = [line for line in lines if line.strip() and not line[0].isspace()]
        taken = any("already in use" in line for line in causes)
        kind = _PortTakenError if taken else DivGraphError
        return kind("\n".join([f"Neo4j did not start. From {self.log}:", *causes[-4:]]))

    def _database_error(self, failure: str) -> DivGraphError:
        return DivGraphError(
            f"The local database has failed: {failure}\n"
            f"The disk that holds {self.home} has {free_megabytes(self.home):,} MB free, and "
            "logs/debug.log there has the details.\n"
            "Remove the cause, then recover the committed data with: divgraph db start"
        )

    def _connection(self, ports: Ports) -> Connection:
        return Connection(
            f"bolt://{HOST}:{ports.bolt}",
            password=self._password.confirmed(),
            browser=f"http://{HOST}:{ports.http}/browser/",
        )
