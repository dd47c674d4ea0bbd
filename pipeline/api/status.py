"""`status`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from spreadlab.storage.group import Group
from spreadlab.storage.schema import WORST_FIRST, Table
from spreadlab.storage.store import Location, Store


def status(store: Location) -> pd.DataFrame:
    """Count what a store has done and what is left, also during a run.

    Args:
        store: the path of a results store.

    Returns:
        A row for each kind of work and network, and for each locator where they differ. The
        columns are `asked`, `done`, `pending`, `failed` and `unreachable`.

    Raises:
        InputError: if there is no store at that path.
        DamagedStore: if a chunk is missing or unreadable. Every chunk is read.

    Example:
        ```python
        sl.status("results.zarr").loc["cells"]
        ```
    """
    opened = Store.to_read(store)
    rows: dict[tuple[str, ...], np.ndarray] = {}
    for name, manifest in opened.manifests.items():
        group = opened.group(name)
        group.check_whole()
        for table in group.tables:
            what = table.counts if name == manifest.kind else f"{table.counts} of {name}"
            rows |= {(what, *key): counts for key, counts in _counts(group, table) if counts.any()}
    index = pd.MultiIndex.from_tuples(rows, names=["what", "network", "locator"])
    frame = pd.DataFrame(rows.values(), index, [state.name.lower() for state in WORST_FIRST])
    return frame.assign(asked=frame.sum(axis=1))[["asked", "done", *frame.columns[:-1]]]


def totals(counts: pd.DataFrame) -> pd.DataFrame:
    """The counts summed over the networks, without the rows for single locators."""
    return counts[counts.index.get_level_values("locator") == ""].groupby("what", sort=False).sum()


def _counts(group: Group, table: Table) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    labels = group.manifest.axes["locator"] if table.dims[-1] == "locator" else []
    for network in group.manifest.axes["network"]:
        overall = np.zeros(len(WORST_FIRST), int)
        by_label = np.zeros((len(labels), len(WORST_FIRST)), int)
        for slab in group.stored_slabs(table, {"network": [network]}):
            state = group.read(table, slab)[table.state]
            overall += table.count_by_state(state)
            for position, counts in enumerate(by_label):
                counts += [np.sum(state[..., position] == each) for each in WORST_FIRST]
        yield (network, ""), overall
        if (by_label != overall).any():
            yield from zip(((network, label) for label in labels), by_label, strict=True)
