"""Looking into a store: its results, and how far it has got."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.kinds.competition.performance import with_performance
from spreadlab.storage.group import Group
from spreadlab.storage.schema import CELLS, COMPETITION, SCHEMAS, Axes, State, Table
from spreadlab.storage.store import Location, Store
from spreadlab.tasks.errors import InputError

# A cell takes the first of these states that any of its methods has.
_WORST_FIRST = (State.PENDING, State.FAILED, State.UNREACHABLE, State.DONE)


class Results(dict[str, xr.Dataset]):
    """The halves of a study that are present, by name and as attributes."""

    @property
    def localization(self) -> xr.Dataset:
        return self["localization"]

    @property
    def competition(self) -> xr.Dataset:
        return self["competition"]

    def __missing__(self, name: str) -> xr.Dataset:
        raise KeyError(f"no {name} results here; there are: {', '.join(self) or 'none'}")


def open(store: Location) -> Results:
    """All that a store holds, checked for damage and loaded. A run may be writing to it."""
    return load(Store.to_read(store))


def load(store: Store, selection: Mapping[str, Axes] | None = None) -> Results:
    """The selected labels of the selected groups; by default, everything."""
    results = Results()
    for name, schema in SCHEMAS.items():
        if name in store.manifests and (selection is None or name in selection):
            ds = Group(store, schema).dataset(selection[name] if selection else None)
            results[name] = with_performance(ds) if schema is COMPETITION else ds
    return results


def half_of(results: Any, name: str) -> xr.Dataset:
    """A half's Dataset, from itself, from `Results` or from a store's path."""
    if isinstance(results, str | os.PathLike):
        results = load(Store.to_read(results), {name: {}})
    ds = results.get(name) if isinstance(results, Results) else results
    if not isinstance(ds, xr.Dataset) or next(iter(SCHEMAS[name].tables[0].values)) not in ds:
        raise InputError(f"these are not {name} results")
    return ds.compute()


def status(store: Location) -> pd.DataFrame:
    """How many of the cells, matches and runs asked for are in each state, by network.

    It reads every chunk, so damage raises an error. Memory does not grow with the store.
    """
    opened = Store.to_read(store)
    rows = {
        (table.counts, *key): counts
        for name, schema in SCHEMAS.items()
        if name in opened.manifests
        for table in schema.tables
        for key, counts in _counts(Group(opened, schema), table)
        if counts.any()
    }
    index = pd.MultiIndex.from_tuples(rows, names=["what", "network", "locator"])
    frame = pd.DataFrame(rows.values(), index, [state.name.lower() for state in _WORST_FIRST])
    return frame.assign(asked=frame.sum(axis=1))[["asked", "done", *frame.columns[:-1]]]


def totals(counts: pd.DataFrame) -> pd.DataFrame:
    """`status` summed over the networks, without its rows for single methods."""
    return counts[counts.index.get_level_values("locator") == ""].groupby("what", sort=False).sum()


def _counts(group: Group, table: Table) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    """Counts in the order of `_WORST_FIRST`; for each method too, where the methods differ."""
    methods = group.manifest.axes["locator"] if table is CELLS else []
    for network in group.manifest.axes["network"]:
        overall = np.zeros(len(_WORST_FIRST), int)
        by_method = np.zeros((len(methods), len(_WORST_FIRST)), int)
        for slab in group.slabs(table, group.box(table, {"network": [network]})):
            state = group.read(table, slab)[table.state]
            so_far = [table.count(np.isin(state, _WORST_FIRST[:n])) for n in range(5)]
            overall += np.diff(so_far)
            for position, counts in enumerate(by_method):
                counts += [np.sum(state[..., position] == each) for each in _WORST_FIRST]
        yield (network, ""), overall
        if (by_method != overall).any():
            yield from zip(((network, method) for method in methods), by_method, strict=True)
