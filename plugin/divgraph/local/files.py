"""Small files that only their owner may read."""

import os
from pathlib import Path
from tempfile import mkstemp


def write_private(file: Path, text: str) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one."""
    # Only the owner can open a temporary file, and its name is no other writer's.
    descriptor, name = mkstemp(".draft", dir=file.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as content:
            content.write(text)
            content.flush()
            os.fsync(descriptor)  # Or a power cut could leave the new name on an empty file.
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def read_or_empty(file: Path) -> str:
    """The file's text, or none if it is missing or damaged."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError):
        return ""
