"""Where a user's own server keeps its files: in one folder, or as Debian's and RPM's do."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import NamedTuple

_PACKAGE_HOME, _PACKAGE_CONF, _PACKAGE_LIB = "var/lib/neo4j", "etc/neo4j", "usr/share/neo4j/lib"
# Where the packages' NEO4J_HOME and NEO4J_CONF can be changed. Later files win.
_PACKAGE_VARIABLES = (
    "etc/default/neo4j",
    "etc/sysconfig/neo4j",
    "etc/systemd/system/neo4j.service",
    "etc/systemd/system/neo4j.service.d/*.conf",
)


class Layout(NamedTuple):
    plugins: Path
    data: Path
    lib: Path


def find_layout(home: Path) -> Layout:
    """The folders of the server with this home, wherever its neo4j.conf has moved them."""
    conf, lib = _package_folders(home.absolute()) or (home / "conf", home / "lib")
    settings = _settings(Path(os.environ.get("NEO4J_CONF") or conf, "neo4j.conf"))

    def folder(name: str) -> Path:
        # The second spelling is Neo4j 4's, which later releases still read.
        moved = (settings.get(f"{prefix}.directories.{name}") for prefix in ("server", "dbms"))
        return home.resolve() / next(filter(None, moved), name)

    has_jars = any(folder("lib").glob("*.jar"))
    return Layout(folder("plugins"), folder("data"), folder("lib") if has_jars else lib)


def _package_folders(home: Path) -> tuple[Path, Path] | None:
    """The folders of the settings and the jars, if this is the home of a packaged server."""
    if (home / "conf" / "neo4j.conf").exists() and (home / "lib").is_dir():
        return None  # An unpacked archive, as in the Docker image.
    # The root is / unless the system is mounted somewhere, as when an image is built.
    for root in home.parents:
        variables = _package_variables(root)
        homes = (root / _PACKAGE_HOME, Path(variables["NEO4J_HOME"]))
        if any(home.resolve() == each.resolve() for each in homes):
            conf = Path(variables["NEO4J_CONF"])
            return conf if conf.is_dir() else home / "conf", root / _PACKAGE_LIB
    return None


def _package_variables(root: Path) -> dict[str, str]:
    variables = {"NEO4J_HOME": str(root / _PACKAGE_HOME), "NEO4J_CONF": str(root / _PACKAGE_CONF)}
    for pattern in _PACKAGE_VARIABLES:
        for file in sorted(root.glob(pattern)):
            for word in _words(_text(file)):
                name, is_assignment, value = word.partition("=")
                if is_assignment and value:
                    variables[name] = Template(value).safe_substitute(variables)
    return variables


def _words(text: str) -> list[str]:
    """The words of a shell script, or of a systemd unit with `Environment=` left out."""
    words = []
    for line in text.splitlines():
        if not line.lstrip().startswith(";"):
            with suppress(ValueError):  # An open quote, on a line that is none of ours.
                words += shlex.split(re.sub(r"^\s*Environment\s*=", "", line), comments=True)
    return words


def _settings(conf: Path) -> dict[str, str]:
    """A neo4j.conf: a file of Java properties, or a folder with a file for each setting."""
    if conf.is_dir():
        return {file.name: _text(file).strip() for file in conf.iterdir() if file.is_file()}
    text = _text(conf) if conf.exists() else ""
    pairs = re.findall(r"^[ \t]*([\w.]+)[ \t]*[=: \t](.*)", text, re.MULTILINE)
    return {key: re.sub(r"\\([\\ :=])", r"\1", value.strip()) for key, value in pairs}


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
