"""The child process: `python -m divgraph.bridge SERVER_PID`. It ends when its input does."""

import os
import sys
from threading import Thread

import psutil

from divgraph.bridge.pipe import Pipe
from divgraph.bridge.processes import await_end
from divgraph.bridge.sources import build
from divgraph.bridge.worker import serve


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
    """Import and compile what a default ranking runs, so that no caller waits for it."""


def _take_standard_streams() -> Pipe:
    """Keep the pipe for messages alone: whatever a library prints from now on goes nowhere."""
    pipe = Pipe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return pipe


main(int(sys.argv[1]))
