"""Reading and writing the results of one group, a few chunks at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.storage.schema import OUTER_AXES, TRIAL_AXES, Axes, Schema, State, Table, coordinate
from spreadlab.storage.store import Store
from spreadlab.tasks.errors import InputError

# Positions along each of a table's dims.
Box = tuple[np.ndarray, ...]

# What zarr's codecs raise for a bad checksum or a cut file.
UNREADABLE = (ValueError, RuntimeError)


class DamagedStore(InputError):
    """A chunk fails its checksum, or a result marked done has no value."""

    def __init__(self, store: Store, what: str) -> None:
        super().__init__(
            f"{store} is damaged: {what}. Run its study again to recompute what was lost"
        )


@dataclass(frozen=True)
class Piece:
    """Results for part of a table. Entries whose state is UNASKED are left as they are."""

    table: Table
    box: Box
    variables: dict[str, np.ndarray]


def blank(table: Table, shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    """A piece's variables, before any result is in."""
    return {
        name: np.full(shape[: len(dims)], table.fill(name))
        for name, dims in table.variables.items()
    }


def as_dataset(table: Table, axes: Axes, variables: dict[str, np.ndarray]) -> xr.Dataset:
    return xr.Dataset(
        {
            name: (dims, variables[name], table.attributes(name))
            for name, dims in table.variables.items()
        },
        {axis: coordinate(axis, axes[axis]) for axis in table.dims},
    )


class Group:
    def __init__(self, store: Store, schema: Schema) -> None:
        self.store, self.schema = store, schema
        self.manifest = store.manifests[schema.name]

    def array(self, name: str) -> Any:
        return self.store.arrays[self.schema.name][name]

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
        """The box in parts of bounded size: one network, and one chunk of trials, at a time."""
        if any(len(positions) == 0 for positions in box):
            return iter(())
        cuts = []
        for axis, positions in zip(table.dims, box, strict=True):
            if axis in OUTER_AXES + TRIAL_AXES:
                chunk = positions // self.manifest.chunks[axis]
                order = np.argsort(chunk, kind="stable")
                cuts.append(np.split(positions[order], np.flatnonzero(np.diff(chunk[order])) + 1))
            else:
                cuts.append([positions])
        return product(*cuts)

    def get(self, name: str, box: Box) -> np.ndarray:
        array = self.array(name)
        try:
            return array.oindex[_selection(box[: array.ndim])]
        except UNREADABLE as error:
            raise DamagedStore(self.store, f"a chunk of {array.path} is unreadable") from error

    def set(self, name: str, box: Box, values: Any) -> None:
        array = self.array(name)
        array.oindex[_selection(box[: array.ndim])] = values

    def read(self, table: Table, box: Box) -> dict[str, np.ndarray]:
        """The table's variables, checked, and missing where the state does not vouch for them."""
        # The state is read first and written last, so this is sound while a run is going.
        state = self.get(table.state, box)
        variables = {table.state: state}
        for name in table.values | table.shared:
            values, vouched = self.get(name, box), table.vouched(name, state)
            present = ~np.isnan(values)
            if (vouched & ~present).any():
                raise DamagedStore(self.store, f"results marked done have no {name}")
            # A second look at the state tells a lost one from one that a run has just set.
            if (
                name in table.values
                and (state[present] == State.UNASKED).any()
                and (self.get(table.state, box)[present] == State.UNASKED).any()
            ):
                raise DamagedStore(self.store, f"values of {name} have lost their state")
            values[~vouched] = np.nan
            variables[name] = values
        return variables

    def dataset(self, axes: Axes | None = None) -> xr.Dataset:
        """The results along the given labels, in their order, loaded."""
        axes = self.manifest.axes | (axes or {})
        tables = [
            as_dataset(table, axes, self.read(table, self.box(table, axes)))
            for table in self.schema.tables
        ]
        merged = xr.merge(tables, join="exact", compat="override", combine_attrs="override")
        return merged.assign_attrs(self.manifest.provenance(self.schema, axes))

    def write(self, pieces: Iterable[Piece]) -> None:
        """Pieces that lie in one slab share one rewrite of its chunks."""
        by_slab: dict[tuple[Any, ...], list[Piece]] = defaultdict(list)
        for piece in pieces:
            chunks = [
                positions[0] // self.manifest.chunks[axis]
                for axis, positions in zip(piece.table.dims, piece.box, strict=True)
                if axis in OUTER_AXES + TRIAL_AXES
            ]
            by_slab[piece.table.state, *chunks].append(piece)
        for together in by_slab.values():
            self._write_slab(together[0].table, together)

    def _write_slab(self, table: Table, pieces: list[Piece]) -> None:
        around = tuple(
            self._whole_chunks(axis, np.concatenate([piece.box[dim] for piece in pieces]))
            for dim, axis in enumerate(table.dims)
        )
        for name, dims in table.variables.items():
            stored = self.get(name, around)
            for piece in pieces:
                state = piece.variables[table.state]
                new = state != State.UNASKED if name == table.state else table.vouched(name, state)
                within = _index(tuple(piece.box[dim] - around[dim][0] for dim in range(len(dims))))
                stored[within] = np.where(new, piece.variables[name], stored[within])
            self.set(name, around, stored)

    def _whole_chunks(self, axis: str, positions: np.ndarray) -> np.ndarray:
        """zarr writes a whole chunk without reading it again."""
        length = self.manifest.chunks[axis]
        start, stop = positions.min() // length * length, (positions.max() // length + 1) * length
        return np.arange(start, min(stop, len(self.manifest.axes[axis])))

    def ask(self, table: Table, box: Box, wanted: np.ndarray | bool = True) -> tuple[int, int]:
        """Mark what is wanted and not settled as pending; failures get another try.

        `wanted` broadcasts against each slab. Returns how many are wanted, and how many pending.
        """
        asked = pending = 0
        for slab in self.slabs(table, box):
            state = self.get(table.state, slab)
            here = np.broadcast_to(wanted, state.shape)
            new = here & ((state == State.UNASKED) | (state == State.FAILED))
            if new.any():
                state[new] = State.PENDING
                self.set(table.state, slab, state)
            asked += table.count(here)
            pending += table.count(here & (state == State.PENDING))
        return asked, pending


def _selection(box: Box) -> tuple[slice | np.ndarray, ...]:
    """Runs become slices, which are several times faster than lists of positions."""
    return tuple(_as_run(positions) or positions for positions in box)


def _index(box: Box) -> tuple[Any, ...]:
    """The box as an index into a NumPy array."""
    runs = tuple(map(_as_run, box))
    return runs if all(runs) else np.ix_(*box)


def _as_run(positions: np.ndarray) -> slice | None:
    start = int(positions[0]) if len(positions) else 0
    return slice(start, start + len(positions)) if (np.diff(positions) == 1).all() else None
