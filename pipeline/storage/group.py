"""Reading and writing the results of one group, a few chunks at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from spreadlab.storage.chunks import BadChunk, Box, Chunks, by_chunk, outer_index
from spreadlab.storage.files import Files
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.schema import Axes, State, Table
from spreadlab.tasks.errors import InputError


class DamagedStore(InputError):
    """A chunk is missing or fails its checksum, or a result marked done has no value."""


@dataclass(frozen=True)
class Piece:
    """Results for part of one slab. Entries whose state is UNASKED are left as they are."""

    table: Table
    box: Box
    variables: dict[str, np.ndarray]


@dataclass(frozen=True)
class Group:
    """Make a new one after its manifest has grown. `where` names the store in messages."""

    name: str
    manifest: Manifest
    files: Files
    where: str

    @property
    def tables(self) -> list[Table]:
        return list(self.manifest.tables.values())

    def chunks(self, table: Table, name: str) -> Chunks:
        lengths = tuple(self.manifest.chunks[axis] for axis in table.dims_of(name))
        return Chunks(self.files, f"{self.name}/{name}", lengths, table.fill(name))

    def box(self, table: Table, axes: Axes | None = None) -> Box:
        """Where the given labels lie. An axis that is not given is taken whole."""
        return tuple(self._positions(axis, (axes or {}).get(axis)) for axis in table.dims)

    def labels(self, table: Table, box: Box) -> Axes:
        return {
            axis: [self.manifest.axes[axis][position] for position in positions.tolist()]
            for axis, positions in zip(table.dims, box, strict=True)
        }

    def _positions(self, axis: str, labels: list[Any] | None) -> np.ndarray:
        if labels is None:
            return np.arange(len(self.manifest.axes[axis]))
        position = self._position[axis]
        return np.array([position[label] for label in labels], np.int64)

    @cached_property
    def _position(self) -> dict[str, dict[Any, int]]:
        return {
            axis: dict(zip(labels, range(len(labels)), strict=True))
            for axis, labels in self.manifest.axes.items()
        }

    def slabs(self, table: Table, box: Box) -> Iterator[Box]:
        """The box in parts of bounded size: one label of the outer axes, and a chunk of trials."""
        if any(len(positions) == 0 for positions in box):
            return iter(())
        cuts = [
            [positions[among] for _, among in by_chunk(positions, self.manifest.chunks[axis])]
            if axis in (*table.outer, table.trial)
            else [positions]
            for axis, positions in zip(table.dims, box, strict=True)
        ]
        return product(*cuts)

    def stored_slabs(self, table: Table, axes: Axes | None = None) -> Iterator[Box]:
        """Those with anything in them, so that the work follows the results and not the axes."""
        stored = {
            self._slab_of(table, index)
            for name in table.names
            for index in self.chunks(table, name).stored()
        }
        for slab in self.slabs(table, self.box(table, axes)):
            if self._slab_of(table, self._first_chunk(table, slab)) in stored:
                yield slab

    def _first_chunk(self, table: Table, box: Box) -> tuple[int, ...]:
        pairs = zip(table.dims, box, strict=True)
        return tuple(int(positions[0]) // self.manifest.chunks[axis] for axis, positions in pairs)

    @staticmethod
    def _slab_of(table: Table, chunk: tuple[int, ...]) -> tuple[int, ...]:
        return (*chunk[: len(table.outer)], chunk[table.dims.index(table.trial)])

    def get(self, table: Table, name: str, box: Box) -> np.ndarray:
        try:
            return self.chunks(table, name).get(box)
        except BadChunk as error:
            raise self._damage(f"the chunk {error} is unreadable") from None

    def set(self, table: Table, name: str, box: Box, values: Any) -> None:
        self.chunks(table, name).set(box, values)

    def read(self, table: Table, box: Box) -> dict[str, np.ndarray]:
        """The table's variables, checked, and missing where the state does not vouch for them."""
        # The state is read first and written last, so this is sound while a run is going.
        state = self.get(table, table.state, box)
        variables = {}
        for name, variable in table.variables.items():
            values, vouched = self.get(table, name, box), table.vouched(name, state)
            present = ~np.isnan(values)
            if not variable.optional and (vouched & ~present).any():
                raise self._damage(f"results marked done have no {name}")
            # A second look at the state tells a lost one from one that a run has just set.
            if (
                not variable.shared
                and (present & (state == State.UNASKED)).any()
                and (self.get(table, table.state, box)[present] == State.UNASKED).any()
            ):
                raise self._damage(f"values of {name} have lost their state")
            values[~vouched] = np.nan
            variables[name] = values
        return variables | {table.state: state}

    def count_chunks(self) -> dict[str, int]:
        return {table.state: len(self.chunks(table, table.state).stored()) for table in self.tables}

    def check_whole(self) -> None:
        for state, count in self.count_chunks().items():
            if count < self.manifest.n_chunks.get(state, 0):
                raise self._damage(f"chunks of {self.name}/{state} are missing")

    def _damage(self, what: str) -> DamagedStore:
        return DamagedStore(
            f"{self.where} is damaged: {what}. Run its study again to recompute what was lost"
        )

    def write(self, pieces: Iterable[Piece]) -> None:
        """Pieces that lie in one slab share one rewrite of its chunks."""
        by_slab: dict[tuple[Any, ...], list[Piece]] = defaultdict(list)
        for piece in pieces:
            slab = self._slab_of(piece.table, self._first_chunk(piece.table, piece.box))
            by_slab[piece.table.state, *slab].append(piece)
        for together in by_slab.values():
            self._write_slab(together[0].table, together)

    def _write_slab(self, table: Table, pieces: list[Piece]) -> None:
        along = (np.concatenate(each) for each in zip(*(p.box for p in pieces), strict=True))
        around = tuple(np.arange(positions.min(), positions.max() + 1) for positions in along)
        places = [
            tuple(positions - span[0] for positions, span in zip(piece.box, around, strict=True))
            for piece in pieces
        ]
        for name in (name for name in table.names if any(name in p.variables for p in pieces)):
            stored = self.get(table, name, around)
            for piece, place in zip(pieces, places, strict=True):
                if name in piece.variables:
                    within, state = outer_index(place[: stored.ndim]), piece.variables[table.state]
                    if name == table.state:
                        # A result that is run again for a new variable, and fails, stays done.
                        new = (state != State.UNASKED) & (stored[within] != State.DONE)
                    else:
                        new = table.vouched(name, state)
                    stored[within] = np.where(new, piece.variables[name], stored[within])
            self.set(table, name, around, stored)

    def with_axis(self, axis: str, owner: str | None, label: Any) -> Manifest:
        """Copy the chunks to where they lie with one more dimension, and give that layout.

        The old ones serve until the layout is committed, and are dropped after that.
        """
        wider = replace(self, manifest=deepcopy(self.manifest))
        wider.manifest.add_axis(axis, owner, label)
        for old, new in zip(self.tables, wider.tables, strict=True):
            place = new.dims.index(axis)
            for name in old.names:
                chunks = self.chunks(old, name)
                for index in chunks.stored():
                    moved = chunks.key((*index[:place], 0, *index[place:]))
                    self.files.write(moved, self.files.read(chunks.key(index)) or b"")
        return wider.manifest

    def drop_other_layouts(self) -> None:
        for table in self.tables:
            for name in table.names:
                chunks = self.chunks(table, name)
                for index in chunks.on_file():
                    if len(index) != len(chunks.lengths):
                        self.files.delete(chunks.key(index))
