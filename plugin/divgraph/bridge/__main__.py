"""The child process: `python -m divgraph.bridge SERVER_PID`. It ends when its input does."""

import gc
import os
import sys
from importlib import import_module
from threading import Thread

import numpy as np
import psutil

from divgraph.bridge.pipe import Pipe
from divgraph.bridge.processes import await_end
from divgraph.bridge.sources import build
from divgraph.bridge.worker import serve
from divgraph.core.options import SelectOptions
from divgraph.core.selection import Problem, choose
from divgraph.core.similarity import Links, SharedNeighbours


def main(server_pid: int) -> None:
    Thread(target=_end_with, args=[psutil.Process(server_pid)], daemon=True).start()
    _warm_up()
    print(f"\ndivgraph worker {build()}", flush=True)
    pipe = _take_standard_streams()
    while True:
        _, name, arguments = pipe.receive()
        serve(pipe, name, arguments)


def _end_with(server: psutil.Process) -> None:
    """A server that is killed cannot stop its children, and a busy one is not reading its input."""
    await_end(server, every=0.5)
    os._exit(1)


def _warm_up() -> None:
    """Import and compile what a default ranking runs, so that no later call waits for it."""
    import_module("divgraph.rank.procedures")
    near, far = np.array([[0, 1, 2], [1, 2, 1]], np.int32)
    for similarity in (Links.from_pairs(3, near, far), SharedNeighbours.from_pairs(3, near, far)):
        choose(Problem(3, None, similarity), SelectOptions())
    gc.freeze()  # The libraries' objects stay for good, so collections need not visit them.


def _take_standard_streams() -> Pipe:
    """Keep the pipe for messages alone: whatever a library prints from now on goes nowhere."""
    pipe = Pipe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return pipe


main(int(sys.argv[1]))
