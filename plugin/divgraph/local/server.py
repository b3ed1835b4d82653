"""Start, find and stop the local server."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from filelock import FileLock
from platformdirs import user_data_path

from divgraph.bridge.jar import write_jar
from divgraph.bridge.processes import await_end
from divgraph.connection import Connection
from divgraph.errors import DivGraphError, unknown
from divgraph.local.jars import PINS, fetch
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
from divgraph.progress import Progress, silent

_JAVA_FLAGS = (
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    ),
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-XX:+UseG1GC",
)
_PATIENCE_SECONDS = 300


class _State(NamedTuple):
    pid: int
    bolt: int
    http: int
    ready: bool = False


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
        self._state_file = self.home / "state.json"
        self._password_file = self.home / "password"
        self._home_argument = f"--home-dir={self.home}"

    def status(self) -> Connection | None:
        """How to reach the server, if it is running."""
        state = self._state()
        return self._connection(state) if state and state.ready and self.process() else None

    def start(self, progress: Progress = silent) -> Connection:
        """Start the server unless it is running. It outlives this process."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.home / "lock"):
            if connection := self.status():
                return connection
            self._stop()  # A start that was killed can leave its server behind.
            java = self._prepare(progress)
            progress("Starting Neo4j", 0, 1)
            self._set_password(java)
            try:
                connection = self._launch(java, free_ports(self._wanted_ports))
            except _PortTakenError:
                connection = self._launch(java, free_ports(ANY_PORTS))
            progress("Starting Neo4j", 1, 1)
            return connection

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.home.exists():
            return False
        with FileLock(self.home / "lock"):
            return self._stop()

    def process(self) -> psutil.Process | None:
        """The server's process. The system may have given its id to another one since."""
        if state := self._state():
            with suppress(psutil.Error):
                process = psutil.Process(state.pid)
                if self._home_argument in process.cmdline():
                    return process
        return None

    def _stop(self) -> bool:
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                if not await_end(process, every=0.05, timeout=_PATIENCE_SECONDS):
                    process.kill()
        self._state_file.unlink(missing_ok=True)
        return process is not None

    def _prepare(self, progress: Progress) -> list[str]:
        """Fetch and install what the server needs, and return the command that runs Java on it."""
        java = RELEASES[self._release].java()
        library = fetch(PINS / f"neo4j-{self._release}.sha256", progress)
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

    def _set_password(self, java: list[str]) -> None:
        if self._password_file.exists():
            return
        password = secrets.token_hex(12)
        # Every user can read a command line, so the password travels in a file of arguments.
        arguments = self.home / "arguments"
        _write_private(arguments, f"org.neo4j.cli.AdminTool dbms set-initial-password {password}")
        (self.home / "conf" / "neo4j.conf").write_text("", encoding="utf-8")
        with self.log.open("wb") as log:
            done = subprocess.run(
                [*java, f"@{arguments}"],
                env=os.environ
                | {"NEO4J_HOME": str(self.home), "NEO4J_CONF": str(self.home / "conf")},
                stdout=log,
                stderr=log,
            )
        arguments.unlink()
        if done.returncode != 0:
            raise self._failure()
        _write_private(self._password_file, password)

    def _launch(self, java: list[str], ports: Ports) -> Connection:
        conf = self.home / "conf"
        settings = private_settings(ports) | self._settings
        (conf / "neo4j.conf").write_text(as_conf(settings), encoding="utf-8")
        main = RELEASES[self._release].main_class
        with self.log.open("wb") as log:
            process = psutil.Popen(
                [*java, main, self._home_argument, f"--config-dir={conf}", "--console-mode"],
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        state = _State(process.pid, *ports)
        try:
            self._save(state)
            self._await_start(process)
            self._apply_schema(self._connection(state))
            self._save(state._replace(ready=True))
        except BaseException:
            self._stop()
            raise
        return self._connection(state)

    def _apply_schema(self, connection: Connection) -> None:
        from divgraph.store.bolt import BoltDatabase

        try:
            driver = connection.driver()
        except DivGraphError as error:
            raise DivGraphError(
                f"{error} If you changed the password, put the new one in {self._password_file}"
            ) from error
        with driver:
            BoltDatabase(driver).apply_schema()

    def _await_start(self, process: psutil.Popen) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while b" Started." not in self.log.read_bytes():
            if process.poll() is not None or time.monotonic() > deadline:
                raise self._failure()
            time.sleep(0.05)

    def _failure(self) -> DivGraphError:
        lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()
        causes = [line for line in lines if line.strip() and not line[0].isspace()]
        taken = any("already in use" in line for line in causes)
        kind = _PortTakenError if taken else DivGraphError
        return kind("\n".join([f"Neo4j did not start. From {self.log}:", *causes[-4:]]))

    def _connection(self, state: _State) -> Connection:
        return Connection(
            f"bolt://{HOST}:{state.bolt}",
            password=self._password_file.read_text(encoding="utf-8").strip(),
            browser=f"http://{HOST}:{state.http}/browser/",
        )

    def _state(self) -> _State | None:
        try:
            return _State(**json.loads(self._state_file.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def _save(self, state: _State) -> None:
        _write_private(self._state_file, json.dumps(state._asdict()))


def _write_private(file: Path, text: str) -> None:
    """Replace a file in one step with one that only its owner can read."""
    draft = file.with_suffix(".draft")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
