"""A command's files and its terminal."""

import io
import os
import re
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from app.jobs.work import throttled
from gainwood.errors import InvalidInput, quote
from gainwood.progress import Progress, ignore_progress

_BAR_WIDTH = 30
_MOST_LINKS = 40  # as the kernel follows
_CLEAR_LINE = "\r\x1b[K"
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def open_input(name: str) -> io.BufferedReader:
    """A file, or for `-` standard input."""
    return open(sys.stdin.fileno(), "rb", closefd=False) if name == "-" else Path(name).open("rb")


def check_inputs_are_kept(inputs: Iterable[str], output: str | None) -> None:
    """Refuse an output that is also an input, under whatever name, link or redirection."""
    descriptor = _descriptor_of(output)
    for name in inputs:
        with suppress(OSError):  # a new file is no input, and a missing input is reported when it is read
            written = Path(str(output)).stat() if descriptor is None else os.fstat(descriptor)
            read = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
                detail = f"The output is the same file as the input {quote(name)}. Write it to another file."
                raise InvalidInput("conflicting_options", detail)


def is_standard_output(name: str | None) -> bool:
    return name in (None, "-") or _descriptor_of(name) == 1


def _descriptor_of(output: str | None) -> int | None:
    """The open file that an output's name stands for, as `-`, /dev/stdout and /dev/fd/3 do."""
    if output is None or output == "-":
        return sys.stdout.fileno()
    path = Path(output)
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def open_output(name: str | None) -> Iterator[BinaryIO]:
    """A file that the shell has opened, or one that appears under its name only once it is whole."""
    if (descriptor := _descriptor_of(name)) is not None:
        # Not `sys.stdout`, which under PYTHONUNBUFFERED loses the rest of a write that falls short.
        with open(descriptor, "wb", closefd=False) as opened:
            yield opened
        return
    path = Path(str(name))
    if path.exists() and not path.is_file():  # a pipe or a device can't be replaced
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    unfinished = path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        file = unfinished.open("wb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None
    try:
        with file:
            if path.exists():
                unfinished.chmod(path.stat().st_mode)
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def for_terminal(text: str) -> str:
    """The text with its control characters spelled out, since a cell could otherwise steer the terminal."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def tell(message: str, end: str = "\n") -> None:
    """Say something in one line on standard error, in place of any progress bar."""
    line = for_terminal(message).replace("\n", "\\n")
    print((_CLEAR_LINE if sys.stderr.isatty() else "") + line, end=end, flush=True, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draws on standard error, if that is a terminal. It also stops the work's threads once the command has ended."""
    has_ended = threading.Event()

    def draw(stage: str, done: float) -> None:
        filled = round(done * _BAR_WIDTH)
        bar = f"{stage:<10} [{'#' * filled}{'.' * (_BAR_WIDTH - filled)}] {done:.0%}"
        print(_CLEAR_LINE + bar, end="", file=sys.stderr, flush=True)

    show = throttled(draw) if sys.stderr.isatty() else ignore_progress

    def report(stage: str, done: float) -> None:
        if has_ended.is_set():
            raise InterruptedError
        show(stage, done)

    try:
        yield report
    finally:
        has_ended.set()
        if sys.stderr.isatty():
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
