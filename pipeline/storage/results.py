"""A store's results as xarray Datasets."""

import math
import os
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import xarray as xr

from spreadlab.storage.files import MemoryFiles
from spreadlab.storage.group import Group
from spreadlab.storage.schema import Axes, Table, coordinate, in_order
from spreadlab.storage.store import Store
from spreadlab.storage.xarray_internals import lazy_array
from spreadlab.tasks.errors import InputError

# A table of more entries than this stays compressed in memory, and is unpacked as it is used.
MOST_UNPACKED = 2_000_000


class Results(dict[str, xr.Dataset]):
    """The groups of a study's results, by name and as attributes: `results.localization`."""

    def __getattr__(self, name: str) -> xr.Dataset:
        if name not in self:
            raise _Absent(self._absent(name))
        return self[name]

    def __missing__(self, name: str) -> xr.Dataset:
        raise KeyError(self._absent(name))

    def _absent(self, name: str) -> str:
        return f"no {name} results here; there are: {', '.join(self) or 'none'}"


class _Absent(AttributeError, KeyError):
    """Callers catch the one, and Python's own protocols the other."""


def dataset(group: Group, axes: Axes | None = None) -> xr.Dataset:
    """The results at the given labels, checked for damage. Later runs do not change it."""
    group.check_whole()
    given = axes or {}
    axes = {
        axis: given[axis] if axis in given else in_order(labels)
        for axis, labels in group.manifest.axes.items()
    }
    tables = [as_dataset(table, axes, _variables(group, table, axes)) for table in group.tables]
    merged = xr.merge(tables, join="exact", compat="override", combine_attrs="override")
    return merged.assign_attrs(group.manifest.provenance(axes))


def as_dataset(table: Table, axes: Axes, variables: dict[str, Any]) -> xr.Dataset:
    internal = {name for name, variable in table.variables.items() if variable.internal}
    return xr.Dataset(
        {
            name: xr.Variable(table.dims_of(name), variables[name], table.attributes(name))
            for name in table.names
            if name not in internal
        },
        {axis: coordinate(axes[axis]) for axis in table.dims},
    )


def results_of(results: Any, kind: str) -> xr.Dataset:
    """The Dataset of one kind of study, from itself, from `Results` or from a store's path."""
    if isinstance(results, str | os.PathLike):
        store = Store.to_read(results)
        groups = [name for name, manifest in store.manifests.items() if manifest.kind == kind]
        return dataset(store.group(_the_one(groups, kind)))
    if isinstance(results, Results):
        groups = [name for name, ds in results.items() if ds.attrs["kind"] == kind]
        return results[_the_one(groups, kind)]
    if not isinstance(results, xr.Dataset) or results.attrs.get("kind", kind) != kind:
        raise InputError(f"these are not {kind} results")
    on_dask = any(variable.chunks for variable in results.variables.values())
    return results.compute() if on_dask else results


def _the_one(groups: Collection[str], kind: str) -> str:
    if not groups:
        raise InputError(f"these are not {kind} results")
    if len(groups) > 1 and kind not in groups:
        raise InputError(
            f"there are several groups of {kind} results: {', '.join(groups)}. "
            f"Pick one, as in sl.open(store)[{min(groups)!r}]"
        )
    return kind if kind in groups else min(groups)


def _variables(group: Group, table: Table, axes: Axes) -> dict[str, Any]:
    box = group.box(table, axes)
    if math.prod(map(len, box)) <= MOST_UNPACKED:
        return group.read(table, box)
    copy = replace(group, files=MemoryFiles())
    for slab in group.stored_slabs(table, axes):
        for name, values in group.read(table, slab).items():
            copy.set(table, name, slab, values)
    return {name: lazy_array(copy.chunks(table, name), box) for name in table.names}
