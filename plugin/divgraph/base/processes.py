"""Waiting for a process that need not be a child of this one."""

import math
import time
from contextlib import suppress

import psutil


def await_end(process: psutil.Process, *, every: float, timeout: float = math.inf) -> bool:
    """Whether the process ended in time. Unlike psutil's `wait`, this counts a zombie as ended."""
    deadline = time.monotonic() + timeout
    with suppress(psutil.NoSuchProcess):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(every)
    return True
