"""The local server's password: keeping it, finding it again, and setting a new one."""

import logging
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from divgraph.errors import DivGraphError
from divgraph.jar.build import compile_java
from divgraph.jar.maven import PINS, fetch
from divgraph.local.files import read_or_empty, write_private
from divgraph.store.connection import Connection

_RESET_SOURCE = Path(__file__).with_name("ResetPassword.java")
_MAX_LENGTH = 1024  # A longer one makes Neo4j drop the connection, not refuse the login.
_LOCK_SECONDS = 5  # After three wrong passwords, Neo4j refuses any for this long.


class Password:
    """The file `password`, which users may edit, and a copy of the last one that worked."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._file = home / "password"
        self._copy = home / "data" / "divgraph-password"

    def confirmed(self) -> str | None:
        """The password, if the file and the copy agree on it."""
        password = _read(self._file)
        return password if password and password == _read(self._copy) else None

    def candidates(self) -> list[str]:
        """What the password may be. Raises if it is lost."""
        if found := [each for each in map(_read, (self._file, self._copy)) if each]:
            return list(dict.fromkeys(found))
        raise self._unknown(f"{self._file} is missing or damaged.")

    def log_in(self, server: Connection) -> Connection:
        """The connection with the password that Neo4j accepts, which both files then hold."""
        for password in self.candidates():
            connection = replace(server, password=password)
            if _is_accepted(connection):
                with suppress(OSError):  # On a full disk, the next call tries again.
                    self._restore(password)
                return connection
        raise self._unknown(f"Neo4j at {server.uri} refused the password.")

    def set_initial(self, java: list[str], run: Callable[..., object]) -> None:
        """Give a server with no users yet a random password. `run` is like `subprocess.run`."""
        password = secrets.token_hex(12)
        # Every user can read a command line, so the password travels in a file of arguments.
        arguments = self._home / "arguments"
        write_private(arguments, f"org.neo4j.cli.AdminTool dbms set-initial-password {password}")
        folders = {"NEO4J_HOME": str(self._home), "NEO4J_CONF": str(self._home / "conf")}
        try:
            run([*java, f"@{arguments}"], env=os.environ | folders)
        finally:
            arguments.unlink()
        self._save(password)

    def reset(self, java: list[str], library: Path, run: Callable[..., object]) -> None:
        """Give a stopped server a new random password. `java` ends with its class path."""
        password = secrets.token_hex(12)
        with TemporaryDirectory() as scratch:
            compile_java(fetch(PINS / "compiler.sha256"), [_RESET_SOURCE], library, Path(scratch))
            *flags, class_path = java
            main = [_RESET_SOURCE.stem, str(self._home)]
            run([*flags, class_path + os.pathsep + scratch, *main], input=password.encode())
        self._save(password)

    def _restore(self, password: str) -> None:
        if _read(self._copy) != password:
            write_private(self._copy, password)
        if _read(self._file) != password:
            write_private(self._file, password)
            logging.getLogger(__name__).warning(
                "%s was missing or wrong. It holds the working password again.", self._file
            )

    def _save(self, password: str) -> None:
        for file in (self._file, self._copy):
            write_private(file, password)

    def _unknown(self, reason: str) -> DivGraphError:
        return DivGraphError(
            f"{reason} If you changed the password, put the new one in {self._file}. "
            "If it is lost, this sets another and keeps the data: divgraph db reset-password"
        )


def _read(file: Path) -> str:
    text = read_or_empty(file).strip()
    return text if len(text) <= _MAX_LENGTH and "\0" not in text else ""


def _is_accepted(connection: Connection, *, may_wait: bool = True) -> bool:
    try:
        connection.driver().close()
    except DivGraphError as error:
        code = getattr(error.__cause__, "code", None)
        if code == "Neo.ClientError.Security.AuthenticationRateLimit" and may_wait:
            time.sleep(_LOCK_SECONDS)
            return _is_accepted(connection, may_wait=False)
        if code != "Neo.ClientError.Security.Unauthorized":
            raise
        return False
    return True
