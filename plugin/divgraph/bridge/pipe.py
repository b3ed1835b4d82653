"""Messages to and from the Java half: lists in MessagePack, each behind a mark and its length."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import msgpack

from divgraph.store.runner import NodeRef

_HEADER = struct.Struct(">II")
_FRAME_MARK = 0xD1F6_C100
_NODE, _HANDLE = 1, 2


@dataclass(frozen=True, slots=True)
class Handle:
    """A date, point or the like that stays in Java. It can be compared, shown and handed back."""

    number: int
    text: str = field(compare=False)

    def __repr__(self) -> str:
        return self.text


class Pipe:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._packer = msgpack.Packer(default=_packable)

    def send(self, *message: Any) -> None:
        body = self._packer.pack(message)
        self._outgoing.write(_HEADER.pack(_FRAME_MARK, len(body)) + body)
        self._outgoing.flush()

    def receive(self) -> list[Any]:
        header = self._incoming.read(_HEADER.size)
        if not header:
            raise SystemExit  # The server has gone.
        _, size = _HEADER.unpack(header)
        message: list[Any] = msgpack.unpackb(self._incoming.read(size), ext_hook=_unpacked)
        return message


def _unpacked(kind: int, data: bytes) -> NodeRef | Handle:
    number, _, text = data.decode().partition(" ")
    return NodeRef(text, int(number)) if kind == _NODE else Handle(int(number), text)


def _packable(value: Any) -> Any:
    match value:
        case NodeRef():
            return msgpack.ExtType(_NODE, value.element_id.encode())
        case Handle():
            return msgpack.ExtType(_HANDLE, b"%d" % value.number)
        case Mapping():
            return dict(value)
        case _:
            return value.tolist()  # NumPy's arrays and scalars.
