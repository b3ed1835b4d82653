"""The child process: `python -m divgraph.bridge SERVER_PID`. It ends when its input does."""

import gc
import os
import sys
import time
from contextlib import suppress
from importlib import import_module
from threading import Thread

import numpy as np
import psutil

from divgraph.base.processes import await_end
from divgraph.bridge.pipe import Pipe
from divgraph.bridge.worker import serve_forever
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.similarity import Links, SharedNeighbours
from divgraph.jar.sources import build

_HEARTBEAT_SECONDS = 0.5
_BUSY_SHARE = 0.01  # Of one processor.


def main(server_pid: int) -> None:
    Thread(target=_end_with, args=[psutil.Process(server_pid)], daemon=True).start()
    # Until the greeting, Java reads lines of text, and shows the last if this process fails.
    pipe = Pipe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    Thread(target=_beat_while_busy, args=[pipe], daemon=True).start()
    _warm_up()
    _silence_standard_streams()
    pipe.write(f"\ndivgraph worker {build()}\n".encode())
    serve_forever(pipe)


def _beat_while_busy(pipe: Pipe) -> None:
    """Tell Java that the work goes on. A process that stands still or is at rest sends nothing."""
    with suppress(OSError):  # The server has gone.
        while True:
            before = time.process_time()
            time.sleep(_HEARTBEAT_SECONDS)
            if time.process_time() - before > _BUSY_SHARE * _HEARTBEAT_SECONDS:
                pipe.send_heartbeat()


def _end_with(server: psutil.Process) -> None:
    """Exit with the server. Killed, it cannot stop us, and while busy we miss the end of input."""
    await_end(server, every=0.5)
    os._exit(1)


def _warm_up() -> None:
    """Import and compile what a default ranking runs, so that no later call waits for it."""
    import_module("divgraph.rank.procedures")
    near, far = np.array([[0, 1, 2], [1, 2, 1]], np.int32)
    for similarity in (Links.from_pairs(3, near, far), SharedNeighbours.from_pairs(3, near, far)):
        choose(Problem(3, None, similarity), SelectOptions())
    gc.freeze()  # The libraries' objects stay for good, so collections need not visit them.


def _silence_standard_streams() -> None:
    """Keep the pipe for messages alone: whatever a library prints from now on goes nowhere."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)


main(int(sys.argv[1]))
