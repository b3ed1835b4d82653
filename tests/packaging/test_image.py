"""What the Docker image is built from, as far as it can be checked without an engine."""

import re
import tomllib
from pathlib import Path

from docker.utils import exclude_paths

CHECKOUT = Path(__file__).parents[2]


def test_the_build_gets_what_the_wheel_needs_and_no_more():
    # testcontainers builds with docker-py, which reads no other file than this.
    patterns = (CHECKOUT / ".dockerignore").read_text().splitlines()
    sent = {Path(path).parts[0] for path in exclude_paths(str(CHECKOUT), patterns)}
    dockerfile = (CHECKOUT / "docker" / "Dockerfile").read_text()
    copied = set(" ".join(re.findall(r"^COPY (.*) \S+$", dockerfile, re.MULTILINE)).split())
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert sent - {".dockerignore"} == copied
    assert {project["readme"], *project["license-files"]} <= copied
