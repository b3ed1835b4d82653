"""A full disk: detecting it, and undoing what it does to Neo4j's transaction log."""

import os
import shutil
from pathlib import Path

from divgraph.errors import DivGraphError

_MB = 2**20
_MEGABYTES_TO_START = 5  # A new server writes 3.
_SECTOR = 512
_LARGEST_LOG_BUFFER = 4 * _MB  # By default, db.tx_log.buffer.size is at most this.
_CHECKSUM_BYTES = 4


def free_megabytes(home: Path) -> int:
    """The space left for the server, whose data may be on another disk than its logs."""
    folders = (folder for folder in (home, home / "data") if folder.exists())
    return min(shutil.disk_usage(folder).free for folder in folders) // _MB


def is_full(home: Path) -> bool:
    return free_megabytes(home) == 0


def check_space(home: Path, megabytes: int = _MEGABYTES_TO_START) -> None:
    if free_megabytes(home) < megabytes:
        raise DivGraphError(
            f"The disk that holds {home} is full: it has less than {megabytes} MB free. "
            "Free some space, then run: divgraph db start"
        )


def repair_logs(home: Path) -> None:
    """Cut a repeated end off each log of a server that is not running.

    When the disk fills during a commit, Neo4j writes part of its buffer and fails. If there is
    space by the time it stops, `PhysicalFlushableChannel.close` writes that part a second time.
    Recovery drops a transaction that is cut short, but fails for good on one that starts over.

    Preallocating the log would not prevent it, as a large transaction outgrows the file. Having
    Neo4j cut at the first error is unsafe: it would also drop the commits after any other damage.
    """
    for pattern in ("neostore.transaction.db.*", "checkpoint.*"):
        for log in home.glob(f"data/transactions/*/{pattern}"):
            if repeated := _repeated_bytes(log):
                os.truncate(log, log.stat().st_size - repeated)


def _repeated_bytes(log: Path) -> int:
    """How many bytes at the end, from the start of a sector on, repeat those just before them.

    No commit is among them, since each ends with an id and a checksum of its own.
    """
    size = log.stat().st_size
    with log.open("rb") as content:
        content.seek(max(0, size - 2 * _LARGEST_LOG_BUFFER))
        end = content.read()
    for length in reversed(range(size % _SECTOR, len(end) // 2 + 1, _SECTOR)):
        if length >= _CHECKSUM_BYTES and end.endswith(memoryview(end)[-length:], 0, -length):
            return length
    return 0
