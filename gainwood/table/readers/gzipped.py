"""Content that is packed with gzip."""

import gzip
import io
import zlib
from collections.abc import Callable

from gainwood.errors import InvalidInput

GZIP_SIGNATURE = b"\x1f\x8b"
_BLOCK_BYTES = 2**16


def unpack(packed: bytes, check_size: Callable[[int], None], subject: str = "The file") -> bytes:
    """The content. `check_size` is told how much there is so far, and raises to stop it before memory is spent."""
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            while block := stream.read(_BLOCK_BYTES):
                check_size(content.tell() + len(block))
                content.write(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        detail = f"{subject} is not valid gzip, or is cut short. Pack it again, or send it unpacked."
        raise InvalidInput("unreadable_file", detail) from error
    return content.getvalue()
