"""One variable's chunks, in zarr's encoding.

zarr's own arrays neither sync a write to the disk nor tell a missing chunk from an empty one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import google_crc32c
import numpy as np
from numcodecs import Zstd

from spreadlab.storage.files import Files

# Positions along each of an array's axes.
Box = tuple[np.ndarray, ...]
Index = tuple[int, ...]
ZSTD_LEVEL = 1


class BadChunk(Exception):
    """It fails its checksum."""


@dataclass(frozen=True)
class Chunks:
    """`lengths` is a chunk's shape. One that holds nothing but `fill` has no file."""

    files: Files
    folder: str
    lengths: tuple[int, ...]
    fill: Any

    def key(self, index: Index) -> str:
        return f"{self.folder}/c.{'.'.join(map(str, index))}"

    def on_file(self) -> list[Index]:
        """Those of an earlier or an abandoned layout too, which have another number of axes."""
        names = (name.split(".") for name in self.files.names(self.folder))
        return [
            tuple(map(int, numbers))
            for mark, *numbers in names
            if mark == "c" and numbers and all(map(str.isdecimal, numbers))
        ]

    def stored(self) -> list[Index]:
        return [index for index in self.on_file() if len(index) == len(self.lengths)]

    def load(self, index: Index) -> np.ndarray | None:
        """Read-only."""
        content = self.files.read(self.key(index))
        if content is None:
            return None
        packed = content[:-4]
        if not packed or content[-4:] != _checksum(packed):
            raise BadChunk(self.key(index))
        return np.frombuffer(Zstd().decode(packed), self.fill.dtype).reshape(self.lengths)

    def get(self, box: Box) -> np.ndarray:
        box = box[: len(self.lengths)]
        values = np.full(tuple(map(len, box)), self.fill)
        for index, in_chunk, in_box in self._overlaps(box):
            if (chunk := self.load(index)) is not None:
                values[in_box] = chunk[in_chunk]
        return values

    def set(self, box: Box, values: Any) -> None:
        box = box[: len(self.lengths)]
        values = np.broadcast_to(values, tuple(map(len, box)))
        for index, in_chunk, in_box in self._overlaps(box):
            before = self.load(index)
            chunk = np.full(self.lengths, self.fill) if before is None else before.copy()
            chunk[in_chunk] = values[in_box]
            if not (np.isnan(chunk) if np.isnan(self.fill) else chunk == self.fill).all():
                packed = Zstd(ZSTD_LEVEL).encode(chunk)
                self.files.write(self.key(index), packed + _checksum(packed))
            elif before is not None:
                self.files.delete(self.key(index))

    def touched(self, box: Box) -> list[Index]:
        return [index for index, _, _ in self._overlaps(box[: len(self.lengths)])]

    def _overlaps(self, box: Box) -> Iterator[tuple[Index, Any, Any]]:
        along = [
            [
                (chunk, positions[among] % length, among)
                for chunk, among in by_chunk(positions, length)
            ]
            for positions, length in zip(box, self.lengths, strict=True)
        ]
        for parts in product(*along):
            index, in_chunk, in_box = zip(*parts, strict=True)
            yield index, outer_index(in_chunk), outer_index(in_box)


def by_chunk(positions: np.ndarray, length: int) -> list[tuple[int, np.ndarray]]:
    """Each chunk along an axis that the positions touch, and which of them lie in it."""
    chunks = positions // length
    order = np.argsort(chunks, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(chunks[order])) + 1)
    return [(int(chunks[run[0]]), run) for run in runs if len(run)]


def outer_index(box: Box) -> tuple[Any, ...]:
    """The box as an index. Runs become slices, which are several times faster than lists."""
    if all((np.diff(positions) == 1).all() for positions in box):
        return tuple(slice(positions[0], positions[-1] + 1) for positions in box)
    return np.ix_(*box)


def _checksum(packed: bytes) -> bytes:
    # zstd alone accepts a flipped bit.
    return google_crc32c.value(packed).to_bytes(4, "little")
