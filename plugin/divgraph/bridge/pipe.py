"""Messages between this child process and the plugin's Java, over the standard streams.

A message is a four-byte frame mark and then a list in MessagePack. Java puts the list's length in
bytes between the two. Between its messages, Python may send heartbeats, which are single newlines.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, BinaryIO

import msgpack
import numpy as np

from divgraph.core.arrays import Floats
from divgraph.errors import InputError
from divgraph.store.runner import NodeRef

_FRAME_MARK = bytes.fromhex("D1F6C100")
_HEADER = struct.Struct(">4sQ")
_HEARTBEAT = b"\n"
_NODE, _HANDLE, _VECTOR = 1, 2, 3  # MessagePack extension types, as in Encoder.java.
_NO_HANDLE = -1


@dataclass(frozen=True, slots=True)
class Handle:
    """A date, point or the like that stays in Java. It can be compared, shown and handed back."""

    number: int
    text: str = field(compare=False)

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Vector:
    """A value of Cypher's VECTOR type, which is read as the driver's `Vector` is."""

    coordinates: bytes
    handle: int = field(compare=False)

    def to_numpy(self) -> Floats:
        return np.frombuffer(self.coordinates, ">f8").astype(np.float64)

    def to_native(self) -> list[float]:
        return list(self.to_numpy().tolist())

    def __repr__(self) -> str:
        return f"vector({self.to_native()})"


class Pipe:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._writing = Lock()

    def send(self, *message: Any) -> None:
        """Send all of the message or, if Neo4j cannot take one of its values, nothing."""
        try:
            body = msgpack.packb(message, default=_packable)
        except UnicodeEncodeError as error:
            raise InputError(
                "A string is not valid Unicode: it holds the lone surrogate "
                f"U+{ord(error.object[error.start]):X}."
            ) from None
        self.write(_FRAME_MARK + body)

    def send_heartbeat(self) -> None:
        self.write(_HEARTBEAT)

    def write(self, data: bytes) -> None:
        with self._writing:
            self._outgoing.write(data)
            self._outgoing.flush()

    def receive(self) -> list[Any]:
        header = self._incoming.read(_HEADER.size)
        if not header:
            raise SystemExit  # The server has gone.
        _, size = _HEADER.unpack(header)
        message: list[Any] = msgpack.unpackb(self._incoming.read(size), ext_hook=_unpacked)
        return message


def _unpacked(kind: int, data: bytes) -> NodeRef | Handle | Vector:
    if kind == _VECTOR:
        return Vector(data[4:], int.from_bytes(data[:4], signed=True))
    number, _, text = data.decode().partition(" ")
    return NodeRef(text, int(number)) if kind == _NODE else Handle(int(number), text)


def _packable(value: Any) -> Any:
    match value:
        case NodeRef():
            return msgpack.ExtType(_NODE, value.element_id.encode())
        case Handle():
            return msgpack.ExtType(_HANDLE, b"%d" % value.number)
        case Vector() if value.handle != _NO_HANDLE:
            return msgpack.ExtType(_HANDLE, b"%d" % value.handle)
        case Vector():
            return value.to_native()
        case Mapping():
            return dict(value)
        case int():  # MessagePack calls this only for an integer that it cannot pack.
            raise InputError("A whole number is too large for Neo4j, which has 64 bits.")
        case _:
            return value.tolist()  # NumPy's arrays and scalars.
