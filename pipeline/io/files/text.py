"""A file's text, and the limits on what is read."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spreadlab.tasks.errors import InputError

MOST_BYTES = 2**30
MOST_NODES = 20_000_000
# Beyond the first four blocks. Real networks shrink far less than this.
MOST_EXPANSION = 100
_BLOCK = 2**23

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_NOT_TEXT = {
    rb"PK\x03\x04.*(\[Content_Types\]|xl/|_rels/|docProps/|opendocument)|\xd0\xcf\x11\xe0": (
        "a spreadsheet's own file. Save the sheet as CSV (UTF-8)"
    ),
    rb"PK\x03\x04|.{257}ustar(\0|  \0)|7z\xbc\xaf|\x28\xb5\x2f\xfd": (
        "an archive. Unpack it, and give the file inside"
    ),
}
_SAVE_AS_UTF8 = 'Save it as UTF-8 text (in Excel, "CSV UTF-8")'


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Puts the file's name before any message about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def read_text(path: str | os.PathLike[str]) -> bytes:
    """Checked UTF-8 with no byte-order mark and with lines that end in LF, as parsers want it."""
    file = Path(path).expanduser()
    try:
        _check_size(file.stat().st_size)
        with file.open("rb") as stored:
            text = _decoded(_unpacked(stored), stored)
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise InputError(f"this is not UTF-8 (byte {byte:#x}). {_SAVE_AS_UTF8}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"cannot be read: {reason}") from None
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text


def check_node_count(count: int) -> None:
    if count > MOST_NODES:
        raise InputError(f"it claims {count:,} nodes, and the limit is {MOST_NODES:,}")


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"it holds more than {MOST_BYTES:,} bytes, which is the limit. "
            "In Python, pass the network as a scipy sparse matrix"
        )


def _unpacked(stored: io.BufferedReader) -> Any:
    start = stored.peek()
    opener = next((open for magic, open in _COMPRESSED.items() if re.match(magic, start)), None)
    stream = opener(stored) if opener else stored
    for magic, what in _NOT_TEXT.items():
        if re.match(magic, stream.peek(512), re.DOTALL):
            raise InputError(f"this is {what}")
    return stream


def _decoded(stream: Any, stored: io.BufferedReader) -> bytes:
    text = io.BytesIO()
    with io.TextIOWrapper(stream, encoding="utf-8-sig") as characters:
        while block := characters.read(_BLOCK):
            if "\0" in block:
                raise InputError(f"this is not UTF-8 text: it holds zero bytes. {_SAVE_AS_UTF8}")
            text.write(block.encode())
            _check_size(text.tell())
            if stored.seekable() and text.tell() > 4 * _BLOCK + MOST_EXPANSION * stored.tell():
                raise InputError(
                    f"it expands more than {MOST_EXPANSION} times, which is the limit. "
                    "If it is a real network, unpack it first"
                )
    return text.getvalue()
