"""Installing the plugin in a user's own server."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from divgraph.base.progress import Progress, silent
from divgraph.errors import DivGraphError, InputError
from divgraph.jar.build import JAR_NAME, write_jar
from divgraph.jar.layout import find_layout

_CACHE_NAME = "divgraph-cache"
_OLDEST_RELEASE = (5, 26)


def install(home: Path, user: str | None = None, progress: Progress = silent) -> list[Path]:
    """Write the jar and a folder for compiled code, if the server's user can run this Python."""
    layout = find_layout(home)
    home = home.resolve()
    _check_release(layout.lib)
    _check_plugins(home, layout.plugins)
    identity = _identity(user, layout.data, home)
    cache = home / _CACHE_NAME
    is_new = not cache.exists()
    cache.mkdir(exist_ok=True)
    try:
        progress("Compiling as the server's user", 0, 1)
        _try_worker(identity, cache)
        progress("Compiling as the server's user", 1, 1)
        return [write_jar(layout.plugins, cache, progress), cache]
    except BaseException:
        if is_new:
            shutil.rmtree(cache)
        raise


def uninstall(home: Path) -> list[Path]:
    """Remove what `install` wrote, and list it."""
    plugins = find_layout(home).plugins
    _check_plugins(home, plugins)
    jar, cache = plugins / JAR_NAME, home.resolve() / _CACHE_NAME
    present = [path for path in (jar, cache) if path.exists()]
    jar.unlink(missing_ok=True)
    if cache in present:
        shutil.rmtree(cache)
    return present


def _check_plugins(home: Path, plugins: Path) -> None:
    if not plugins.is_dir():
        raise InputError(
            f"{home} is not the home of a Neo4j server: there is no folder {plugins}. "
            "The Debian and RPM packages use /var/lib/neo4j."
        )


def _check_release(lib: Path) -> None:
    for jar in lib.glob("neo4j-kernel-[0-9]*.jar"):
        major, minor = map(int, re.findall(r"\d+", jar.stem.removeprefix("neo4j"))[:2])
        if (major, minor) < _OLDEST_RELEASE:
            raise InputError(f"The plugin needs Neo4j 5.26 or later, not {major}.{minor}.")


def _identity(name: str | None, data: Path, home: Path) -> dict[str, Any]:
    """The arguments with which `subprocess` runs a command as the server would."""
    if sys.platform == "win32":
        return {"env": dict(os.environ)}
    import pwd

    try:
        owner = (data if data.exists() else home).stat().st_uid
        account = pwd.getpwnam(name) if name else pwd.getpwuid(owner)
    except KeyError:
        raise InputError(
            f"There is no user {name or owner!r}. Name the one who runs Neo4j with --user."
        ) from None
    # A service does not have this shell's variables, such as PYTHONPATH.
    identity: dict[str, Any] = {"env": {"HOME": account.pw_dir, "PATH": os.defpath}}
    if account.pw_uid == os.geteuid():
        return identity
    if os.geteuid() != 0:
        raise InputError(
            f"The server runs as {account.pw_name}. Run this command as that user or as root, "
            "or name another with --user."
        )
    groups = os.getgrouplist(account.pw_name, account.pw_gid)
    return identity | {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": groups}


def _try_worker(identity: dict[str, Any], cache: Path) -> None:
    """Start a child as the bridge does. It compiles its code into the cache, and ends."""
    if "user" in identity:
        os.chown(cache, identity["user"], identity["group"], follow_symlinks=False)
    command = [sys.executable, "-P", "-m", "divgraph.bridge", str(os.getpid())]
    arguments = identity | {"env": identity["env"] | {"NUMBA_CACHE_DIR": str(cache)}}
    try:
        subprocess.run(command, input="", capture_output=True, text=True, check=True, **arguments)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = (getattr(error, "stderr", "") or str(error)).strip().splitlines()[-1]
        raise DivGraphError(
            f"The server's user cannot run divgraph with {sys.executable}: {cause}. Install it in "
            "a virtual environment that this user can read, on a Python outside any home folder."
        ) from error
    if not any(cache.rglob("*.nbi")):
        raise DivGraphError(f"The server's user cannot write compiled code to {cache}.")
