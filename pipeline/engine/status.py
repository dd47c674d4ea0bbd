"""How far a store has got."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from spreadlab.storage.group import Group
from spreadlab.storage.schema import State, Table
from spreadlab.storage.store import Store

# A unit of work takes the first of these states that any of its results has.
_WORST_FIRST = (State.PENDING, State.FAILED, State.UNREACHABLE, State.DONE)


def counts_of(store: Store, part: str) -> pd.DataFrame:
    """By what is counted, network, and the label along the axis `part` where those differ."""
    rows: dict[tuple[str, ...], np.ndarray] = {}
    for name, manifest in store.manifests.items():
        group = store.group(name)
        group.check_whole()
        for table in group.tables:
            what = table.counts if name == manifest.kind else f"{table.counts} of {name}"
            rows |= {
                (what, *key): counts for key, counts in _counts(group, table, part) if counts.any()
            }
    index = pd.MultiIndex.from_tuples(rows, names=["what", "network", part])
    frame = pd.DataFrame(rows.values(), index, [state.name.lower() for state in _WORST_FIRST])
    return frame.assign(asked=frame.sum(axis=1))[["asked", "done", *frame.columns[:-1]]]


def totals(counts: pd.DataFrame) -> pd.DataFrame:
    """The counts summed over the networks, without the rows for single labels."""
    return counts[counts.index.get_level_values(-1) == ""].groupby("what", sort=False).sum()


def _counts(group: Group, table: Table, part: str) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    labels = group.manifest.axes[part] if table.dims[-1] == part else []
    for network in group.manifest.axes["network"]:
        overall = np.zeros(len(_WORST_FIRST), int)
        by_label = np.zeros((len(labels), len(_WORST_FIRST)), int)
        for slab in group.stored_slabs(table, {"network": [network]}):
            state = group.read(table, slab)[table.state]
            overall += np.diff([table.count(np.isin(state, _WORST_FIRST[:n])) for n in range(5)])
            for position, counts in enumerate(by_label):
                counts += [np.sum(state[..., position] == each) for each in _WORST_FIRST]
        yield (network, ""), overall
        if (by_label != overall).any():
            yield from zip(((network, label) for label in labels), by_label, strict=True)
