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
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from spreadlab.tasks.errors import InputError, listed, option, unknown_name

MOST_BYTES = 2**30
MOST_NODES = 20_000_000
# Beyond the first four blocks. Real networks shrink far less than this.
MOST_EXPANSION = 100
_BLOCK = 2**23

_COMPRESSED: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh[1-9]1AY&SY": bz2, rb"\xfd7zXZ": lzma}
_NOT_TEXT = {
    rb"\xd0\xcf\x11\xe0|PK.*opendocument": "an .xls or .ods workbook. Save it as .xlsx or CSV",
    rb"PK\x03\x04|.{257}ustar(\0|  \0)|7z\xbc\xaf|\x28\xb5\x2f\xfd": "an archive. Unpack it",
    rb"\x80[\x02-\x05]|\x93NUMPY": "a pickle or a .npy array. Load it in Python, and pass that",
    rb"\x89HDF|RD[AX][23]\n|X\n\0\0|\xe2\x9b\xbe gt": "HDF5, R's or graph-tool's. Save it as CSV",
}
_NO_DATA = r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e)|(/|\.(html?|pdf|md))$"
_NETWORK = r"(?i)\.(graphml|gexf|gml|net|paj|mtx)$|edges|links|(^|/)out\."
_ZIPPED_FORMATS = {"xl/workbook.xml": "a.xlsx", "format.npy": "a.npz", "mimetype": "a.ods"}


class Stored(NamedTuple):
    """What a file holds once it is unpacked, its suffix then, and what the user says of it."""

    content: bytes
    suffix: str
    has_header: bool = False
    encoding: str | None = None
    sheet: str | None = None

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> Self:
        file = Path(path).expanduser()
        with parsing("cannot be read"), file.open("rb") as packed:
            check_size(size := file.stat().st_size)
            modules = (each for mark, each in _COMPRESSED.items() if re.match(mark, packed.peek()))
            stream, held = next((each.open(packed) for each in modules), packed), io.BytesIO()
            while held.write(stream.read(_BLOCK)):
                check_size(held.tell(), packed.tell() if size else MOST_BYTES)
            content, name = held.getvalue(), re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name)
            content, name = _unzipped(content) if content[:4] == b"PK\3\4" else (content, name)
        if not content or content.isspace():
            raise InputError("the file is empty")
        if content[:4] == content[-4:] == b"PAR1":
            return cls(_parquet(content), ".csv", has_header=True)
        return cls(content, Path(name).suffix.lower())

    def sheets(self) -> dict[str, Any]:
        """Those of a workbook that hold anything. Another file has none."""
        if self.suffix != ".xlsx" or self.content[:2] != b"PK":
            return {}
        import openpyxl

        with parsing("it is not a valid workbook"):
            book = openpyxl.load_workbook(io.BytesIO(self.content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Writers often misstate them.
            return {s.title: s for s in book.worksheets if any(map(any, s.values))} or {
                "": book.active
            }

    def chosen(self, sheets: dict[str, Any], prefix: str = "") -> Any:
        if self.sheet is None and len(sheets) > 1:
            raise several(list(sheets), prefix)
        if self.sheet is not None and self.sheet not in sheets:
            raise unknown_name("sheet", self.sheet, sheets)
        return sheets[self.sheet or next(iter(sheets))]

    def text(self, prefix: str = "") -> bytes:
        """UTF-8 with lines that end in LF. `prefix` starts the names of the user's options."""
        if (sheets := self.sheets()) or self.sheet:
            return _sheet_as_csv(self.chosen(sheets, prefix), len(self.content))
        for mark in (mark for mark in _NOT_TEXT if re.match(mark, self.content[:512], re.DOTALL)):
            raise InputError(f"this is {_NOT_TEXT[mark]}")
        likely = option(f"{prefix}encoding", "utf-16" if b"\0" in self.content else "cp1252")
        advice = f"Save it as UTF-8, or give the encoding that it has, such as {likely}"
        text, failure = self.content, f"this is not {self.encoding or 'UTF-8'} text. {advice}"
        if self.encoding or not text.isascii():
            with parsing(failure):
                characters = text.decode(self.encoding or "utf-8").removeprefix("\ufeff")
                text = unicodedata.normalize("NFC", characters).encode()
        if b"\0" in text:
            raise InputError(failure)
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def several(sheets: list[str], prefix: str = "") -> InputError:
    return InputError(f"it holds {listed(sheets, 20)}. Choose one with {option(f'{prefix}sheet')}")


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """Puts a file's name before any message about it."""
    try:
        yield
    except InputError as error:
        name = f"{os.fspath(source)}: " if isinstance(source, str | os.PathLike) else ""
        raise InputError(f"{name}{error}") from None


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
        raise InputError(f"it holds more than {MOST_BYTES:,} bytes. Pass a scipy sparse matrix")
    if size > 4 * _BLOCK + MOST_EXPANSION * packed:
        raise InputError(f"it expands more than {MOST_EXPANSION} times. If it is real, unpack it")


def as_csv(frame: Any) -> bytes:
    """A DataFrame as a table, with its index unless that only counts the rows."""
    counts = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    index = not counts or frame.index.tolist() == frame.columns.tolist()
    return frame.to_csv(index=index, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").encode()


def _unzipped(content: bytes) -> tuple[bytes, str]:
    """The one network in an archive, and its name. Some formats are archives themselves."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in archive.infolist()), len(content))
    names = [name for name in archive.namelist() if not re.search(_NO_DATA, name)]
    for member in _ZIPPED_FORMATS.keys() & names:
        return content, _ZIPPED_FORMATS[member]
    if len(names := [name for name in names if re.search(_NETWORK, name)] or names) != 1:
        raise InputError(f"this archive holds {listed(names) or 'no data'}. Unpack the one to read")
    with archive.open(names[0]) as stream:
        return stream.read(archive.getinfo(names[0]).file_size), names[0]


def _sheet_as_csv(sheet: Any, packed: int) -> bytes:
    rows, width = [], 0
    with parsing("it is not a valid workbook"):
        for row in sheet.values:
            rows.append(row)
            check_size(len(rows) * ((width := max(width, len(row))) + 1), packed)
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
