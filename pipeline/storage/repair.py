"""Turning damaged results back into pending ones, so that a run recomputes them."""

import numpy as np

from spreadlab.storage.chunks import BadChunk, Box, Chunks
from spreadlab.storage.group import DamagedStore, Group
from spreadlab.storage.schema import State, Table


def repair(group: Group) -> bool:
    """Returns whether there was damage. A kill midway leaves damage that is found again."""
    damaged = False
    try:
        group.check_whole()
    except DamagedStore:
        damaged = True
    for table in group.tables:
        for slab in group.stored_slabs(table):
            try:
                group.read(table, slab)
            except DamagedStore:
                _mark_lost_results(group, table, slab)
                damaged = True
    return damaged


def _mark_lost_results(group: Group, table: Table, slab: Box) -> None:
    spoilt = {name: _unreadable(group.chunks(table, name), slab) for name in table.names}
    state = group.get(table, table.state, slab)
    lost = np.zeros(state.shape, bool)
    for name, variable in table.variables.items():
        missing = np.isnan(group.get(table, name, slab))
        if spoilt[name] or not variable.optional:
            lost |= (state == State.DONE) & (missing[..., None] if variable.shared else missing)
        if not variable.shared:
            lost |= (state == State.UNASKED) & ~missing
    state[lost] = State.PENDING
    group.set(table, table.state, slab, state)


def _unreadable(chunks: Chunks, slab: Box) -> bool:
    """Delete those that are, and say if there were any."""
    found = False
    for index in chunks.touched(slab):
        try:
            chunks.load(index)
        except BadChunk:
            chunks.files.delete(chunks.key(index))
            found = True
    return found
