"""A file as it is stored: unpacked, within the limits, and as text."""

import bz2
import csv
import gzip
import io
import lzma
import os
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self

from spreadlab.tasks.errors import InputError, listed, option, unknown_name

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
    rb"\xd0\xcf\x11\xe0|PK.*opendocument": "an .xls or .ods workbook. Save it as .xlsx or CSV",
    rb"PK\x03\x04|.{257}ustar(\0|  \0)|7z\xbc\xaf|\x28\xb5\x2f\xfd": "an archive. Unpack it",
    rb"\x80[\x02-\x05]": "a pickle, which could run code. Load it yourself, and pass the graph",
    rb"\x89HDF|RD[AX][23]\n|X\n\0\0|\xe2\x9b\xbe gt": "HDF5, R's or graph-tool's. Save it as CSV",
}
_NO_DATA = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e)|(/|\.(html?|pdf|md))$", re.I)
_NETWORK = re.compile(r"\.(graphml|gexf|gml|net|paj|mtx)$|edges|links|(^|/)out\.", re.I)


class SeveralSheets(InputError):
    def __init__(self, names: list[str], keyword: str = "sheet") -> None:
        super().__init__(f"it holds {listed(names, 20)}. Choose one with {option(keyword)}")
        self.names = names


class Stored(NamedTuple):
    """What a file holds once it is unpacked, and its suffix then."""

    content: bytes
    suffix: str

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> Self:
        file = Path(path).expanduser()
        with parsing("cannot be read"):
            check_size(file.stat().st_size)
            with file.open("rb") as stream:
                content, name = _decompressed(stream), re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name)
            if content.startswith(b"PK\x03\x04"):
                content, name = _unzipped(content)
        if not content or content.isspace():
            raise InputError("the file is empty")
        return cls(content, PurePath(name).suffix.lower())

    @property
    def is_parquet(self) -> bool:
        return self.content[:4] == self.content[-4:] == b"PAR1"

    def text(
        self, encoding: str | None = None, sheet: str | None = None, prefix: str = ""
    ) -> bytes:
        """UTF-8 with no byte-order mark and with lines that end in LF. A binary table as CSV.

        `prefix` starts the names by which the user knows the two options.
        """
        if self.suffix == ".xlsx" and self.content.startswith(b"PK"):
            return _worksheet(self.content, sheet, f"{prefix}sheet")
        if sheet is not None:
            raise InputError("it is no workbook, so it has no sheets")
        if self.is_parquet:
            return _parquet(self.content)
        for magic, what in _NOT_TEXT.items():
            if re.match(magic, self.content[:512], re.DOTALL):
                raise InputError(f"this is {what}")
        try:
            text = self.content
            if encoding or not text.isascii():
                characters = text.decode(encoding or "utf-8").removeprefix("\ufeff")
                text = unicodedata.normalize("NFC", characters).encode()
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}") from None
        except UnicodeError:
            text = b"\0"
        if b"\0" in text:
            likely = option(f"{prefix}encoding", "utf-16" if b"\0" in self.content else "cp1252")
            raise InputError(
                f"this is not {encoding or 'UTF-8'} text. Save it as UTF-8, or give the encoding "
                f"that it has, such as {likely}"
            )
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Puts the file's name before any message about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


@contextmanager
def parsing(failure: str) -> Iterator[None]:
    """Around a library's parser, which lets through whatever a bad file causes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error)[:200]
        raise InputError(f"{failure}: {reason}") from None


def check_node_count(count: int) -> None:
    if count > MOST_NODES:
        raise InputError(f"it claims {count:,} nodes, and the limit is {MOST_NODES:,}")


def check_size(size: int, packed: int = MOST_BYTES) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"it holds more than {MOST_BYTES:,} bytes, which is the limit. "
            "In Python, pass the network as a scipy sparse matrix"
        )
    if size > 4 * _BLOCK + MOST_EXPANSION * packed:
        raise InputError(
            f"it expands more than {MOST_EXPANSION} times, which is the limit. "
            "If it is a real network, unpack it first"
        )


def chosen_sheet(names: list[str], sheet: str | None, keyword: str = "sheet") -> str:
    if sheet is None and len(names) > 1:
        raise SeveralSheets(names, keyword)
    if sheet is not None and sheet not in names:
        raise unknown_name("sheet", sheet, names)
    return sheet or names[0]


def as_csv(frame: Any) -> bytes:
    """A DataFrame as a table, with its index unless that only counts the rows."""
    counts = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    index = not counts or frame.index.tolist() == frame.columns.tolist()
    return frame.to_csv(index=index, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").encode()


def _decompressed(stored: io.BufferedReader) -> bytes:
    opener = next((o for magic, o in _COMPRESSED.items() if re.match(magic, stored.peek())), None)
    stream, content = opener(stored) if opener else stored, io.BytesIO()
    while block := stream.read(_BLOCK):
        content.write(block)
        check_size(content.tell(), stored.tell() if stored.seekable() else MOST_BYTES)
    return content.getvalue()


def _unzipped(content: bytes) -> tuple[bytes, str]:
    """The one network in an archive, and its name. Some formats are archives themselves."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in archive.infolist()), len(content))
    names = [name for name in archive.namelist() if not _NO_DATA.search(name)]
    for member, name in [("xl/workbook.xml", "a.xlsx"), ("format.npy", "a.npz"), ("mimetype", "")]:
        if member in names:
            return content, name
    names = list(filter(_NETWORK.search, names)) or names
    if len(names) != 1:
        raise InputError(f"this archive holds {listed(names) or 'no data'}. Unpack the one to read")
    with archive.open(names[0]) as stream:
        return stream.read(archive.getinfo(names[0]).file_size), names[0]


def _worksheet(content: bytes, sheet: str | None, keyword: str) -> bytes:
    import openpyxl

    with parsing("it is not a valid workbook"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for each in book.worksheets:
            each.reset_dimensions()  # Writers often misstate them.
        filled = [each.title for each in book.worksheets if any(map(any, each.values))]
        rows, width = [], 0
        for row in book[chosen_sheet(filled or book.sheetnames[:1], sheet, keyword)].values:
            rows.append(row)
            width = max(width, len(row))
            check_size(len(rows) * (width + 1), len(content))
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([*row, *[None] * (width - len(row))] for row in rows)
    return text.getvalue().encode()


def _parquet(content: bytes) -> bytes:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError("Parquet needs an extra: pip install 'spreadlab[parquet]'") from None
    with parsing("it is not valid Parquet"):
        file = ParquetFile(io.BytesIO(content))
        check_size(file.metadata.num_rows * file.metadata.num_columns, len(content))
        return as_csv(file.read().to_pandas(integer_object_nulls=True))
