"""Turning damaged results back into pending ones, so that a run recomputes them."""

from contextlib import suppress
from itertools import product

import numpy as np
from zarr.core.sync import sync

from spreadlab.storage.group import UNREADABLE, Box, DamagedStore, Group
from spreadlab.storage.schema import State, Table


def repair(group: Group) -> int:
    """Returns how many slabs were damaged. A kill midway leaves damage that is found again."""
    damaged = 0
    for table in group.schema.tables:
        for slab in group.slabs(table, group.box(table)):
            with suppress(DamagedStore):
                group.read(table, slab)
                continue
            for name in table.variables:
                _drop_unreadable_chunks(group, name, slab)
            _mark_lost_results(group, table, slab)
            damaged += 1
    return damaged


def _drop_unreadable_chunks(group: Group, name: str, slab: Box) -> None:
    array = group.array(name)
    spans = [np.unique(slab[dim] // length).tolist() for dim, length in enumerate(array.chunks)]
    for chunk in product(*spans):
        try:
            array.blocks[chunk]
        except UNREADABLE:
            sync(group.store.files.delete(f"{array.path}/{array.metadata.encode_chunk_key(chunk)}"))


def _mark_lost_results(group: Group, table: Table, slab: Box) -> None:
    state = group.get(table.state, slab)
    lost = np.zeros(state.shape, bool)
    for name in table.values | table.shared:
        missing = np.isnan(group.get(name, slab))
        if name in table.shared:
            lost |= (state == State.DONE) & missing[..., np.newaxis]
        else:
            lost |= np.where(missing, state == State.DONE, state == State.UNASKED)
    state[lost] = State.PENDING
    group.set(table.state, slab, state)
