"""Jars from Maven Central, each pinned by its SHA-256.

A list of pins is what `sha256sum` prints, in a local Maven repository, for the jars that
`mvn dependency:list -DincludeScope=runtime` names.
"""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from platformdirs import user_cache_path

from divgraph.base.parallel import in_threads
from divgraph.base.progress import Progress, silent
from divgraph.errors import DivGraphError, needs_extra

if TYPE_CHECKING:
    from requests import Session

PINS = Path(__file__).with_name("pins")
_CONNECTIONS = 10


def cache_folder() -> Path:
    return Path(os.environ.get("DIVGRAPH_CACHE") or user_cache_path("divgraph")).absolute()


def fetch(pins: Path, progress: Progress = silent) -> Path:
    """A folder that holds exactly the pinned jars. Missing and damaged ones are downloaded."""
    listed = pins.read_text(encoding="utf-8")
    folder = cache_folder() / f"{pins.stem}-{hashlib.sha256(listed.encode()).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        missing = {
            path: digest
            for digest, path in map(str.split, listed.splitlines())
            if _digest(folder / Path(path).name) != digest
        }
        if missing:
            _download_all(missing, folder, f"Downloading {pins.stem}", progress)
    return folder


def _digest(file: Path) -> str | None:
    if not file.exists():
        return None
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _download_all(digests: dict[str, str], folder: Path, step: str, progress: Progress) -> None:
    with needs_extra("local"):
        from jgo.constants import MAVEN_CENTRAL_URL
        from requests import Session
        from requests.adapters import HTTPAdapter
        from urllib3.util import Retry

    repository = (os.environ.get("DIVGRAPH_MAVEN_URL") or MAVEN_CENTRAL_URL).rstrip("/")
    retry = Retry(total=3, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504))
    progress(step, 0, len(digests))
    # One session for all: a TLS handshake costs more than most of these jars do.
    with Session() as session:
        session.mount(repository, HTTPAdapter(pool_maxsize=_CONNECTIONS, max_retries=retry))
        downloads = in_threads(
            lambda path: _download(session, f"{repository}/{path}", digests[path], folder),
            digests,
            _CONNECTIONS,
        )
        for done, _ in enumerate(downloads, 1):
            progress(step, done, len(digests))


def _download(session: "Session", url: str, digest: str, folder: Path) -> None:
    name = url.rpartition("/")[2]
    try:
        response = session.get(url, timeout=60)
        response.raise_for_status()
    except OSError as error:
        raise DivGraphError(
            f"Cannot download {name} ({type(error).__name__}). Check the network, or name a "
            "mirror of Maven Central in DIVGRAPH_MAVEN_URL. The next try resumes here."
        ) from error
    if hashlib.sha256(response.content).hexdigest() != digest:
        raise DivGraphError(f"The download of {name} does not have its pinned SHA-256.")
    (folder / name).write_bytes(response.content)
