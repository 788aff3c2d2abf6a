"""The connection between the server and a worker."""

import io
import os
import pickle
import select
import socket
import struct
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, BinaryIO

_HEAD = struct.Struct("Q")  # the size of the pickle that follows
_MOST_FILES = 8


class Channel:
    """Carries pickled messages, which may hold open temporary files.

    Those have no name, so that no user's table outlives a killed server. Their descriptors go with the message's head.
    Both ends then share one position in the file, and it is gone once both have closed or dropped it.

    Large arrays and bytes go straight between their own memory and the socket. A copy would hold the GIL, and so stall
    the server's predictions.
    """

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def __del__(self) -> None:
        self._socket.close()

    def send(self, message: Any) -> None:
        descriptors: list[int] = []

        def set_aside(file: BinaryIO) -> tuple[Any, ...]:
            descriptors.append(file.fileno())
            return _next_file, ()

        written: list[bytes] = []
        pickler = pickle.Pickler(SimpleNamespace(write=written.append), protocol=5)
        pickler.dispatch_table = {io.BufferedRandom: set_aside}
        pickler.dump(message)
        pieces = [pickle.PickleBuffer(piece).raw() for piece in written]
        socket.send_fds(self._socket, [_HEAD.pack(sum(map(len, pieces)))], descriptors)
        for piece in pieces:
            self._socket.sendall(piece)

    def recv(self) -> Any:
        """Wait for the next message. `EOFError` if the other end has gone."""
        head, descriptors, _, _ = socket.recv_fds(self._socket, _HEAD.size, _MOST_FILES)
        if not head:
            raise EOFError
        files: list[BinaryIO] = [os.fdopen(descriptor, "r+b") for descriptor in descriptors]
        with io.BufferedReader(_Incoming(self._socket, *_HEAD.unpack(head))) as content:
            return _Unpickler(content, iter(files)).load()

    def poll(self) -> bool:
        """Whether `recv` has anything to read, be it the end."""
        watch = select.poll()
        watch.register(self._socket, select.POLLIN)
        return bool(watch.poll(0))


class _Incoming(io.RawIOBase):
    """The next `size` bytes from a socket, and none of the message after them."""

    def __init__(self, connection: socket.socket, size: int) -> None:
        self._socket = connection
        self._left = size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._left:
            return 0
        count = self._socket.recv_into(buffer, min(len(buffer), self._left), socket.MSG_WAITALL)
        if not count:
            raise EOFError
        self._left -= count
        return count


def _next_file() -> BinaryIO:
    """Stands for a file in a pickle."""
    raise pickle.UnpicklingError("Only a channel can read a message that holds a file.")


class _Unpickler(pickle.Unpickler):
    """Puts the files that came with a message back in their places."""

    def __init__(self, content: BinaryIO, files: Iterator[BinaryIO]) -> None:
        super().__init__(content)
        self._files = files

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._files.__next__ if found is _next_file else found
