"""The Java half's source files."""

import hashlib
from importlib.metadata import version
from pathlib import Path

SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))


def build() -> str:
    """What the two halves must agree on: divgraph's version, and a digest of its Java."""
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in SOURCES))
    return f"{version('divgraph')}+{digest.hexdigest()[:8]}"
