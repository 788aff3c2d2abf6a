"""The connection between the server and a worker."""

import io
import os
import pickle
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any, BinaryIO


class Channel(Connection):
    """A connection whose messages may hold open temporary files.

    Those have no name, so that no user's table outlives a killed server. Their descriptors follow the message.
    Both ends then share one position in the file, and it is gone once both have closed or dropped it.
    """

    def send(self, message: Any) -> None:
        files: list[BinaryIO] = []

        def set_aside(file: BinaryIO) -> tuple[Any, ...]:
            files.append(file)
            return _next_file, ()

        content = io.BytesIO()
        pickler = pickle.Pickler(content)
        pickler.dispatch_table = {io.BufferedRandom: set_aside}
        pickler.dump(message)
        self.send_bytes(content.getbuffer())
        for file in files:
            send_handle(self, file.fileno(), None)

    def recv(self) -> Any:
        return _Unpickler(self).load()


def _next_file(channel: Channel) -> BinaryIO:
    return os.fdopen(recv_handle(channel), "r+b")


class _Unpickler(pickle.Unpickler):
    """Reads a channel's next message, and takes its files from the same channel."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(io.BytesIO(channel.recv_bytes()))
        self._channel = channel

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(found, self._channel) if found is _next_file else found
