"""A group's description of itself, from which all of its zarr metadata follows."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.metadata import version
from typing import Any, Self

import numpy as np

from spreadlab.storage.schema import FORMAT_VERSION, Axes, Table, Variable

_PACKAGES = ("spreadlab", "numpy", "scipy", "numba", "networkx", "dask", "xarray", "zarr")
_CHUNK_VALUES = 2**17
_MOST_TRIALS_A_CHUNK = 256


@dataclass
class Manifest:
    """All that a run must know of a group, without reading its results.

    Attributes:
        kind: of the study whose results these are.
        tables: by the names of their states.
        axes: the labels along each dimension. They only grow at their ends.
        extra: the dimensions that the kind's own tables lack. One that is a setting, as N is, maps
            to the axis whose entries have it; others map to None.
        settings: the one label of each axis that is no dimension.
        chunks: the chunk length along each dimension, which never changes.
        n_chunks: how many chunks each state has at least. With fewer, some were lost.
        identities: axis → label → the settings, code digest or fingerprint behind the label.
        data: by "axis:label", a digest of what a user's function named at its first run.
        networks: title → a network's label, catalogue name and statistics.
        packages: name → every version that has written to the group.
    """

    kind: str
    tables: dict[str, Table] = field(default_factory=dict)
    axes: Axes = field(default_factory=dict)
    extra: dict[str, str | None] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    chunks: dict[str, int] = field(default_factory=dict)
    n_chunks: dict[str, int] = field(default_factory=dict)
    identities: dict[str, dict[str, Any]] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    networks: dict[str, dict[str, Any]] = field(default_factory=dict)
    packages: dict[str, list[str]] = field(default_factory=dict)

    @property
    def unrecorded(self) -> bool:
        """xarray wipes the identities of a format 1 group when it saves a variable into it."""
        return not self.identities

    def to_json(self) -> dict[str, Any]:
        """Lists keep the order of tables and variables, since keys are written sorted."""
        tables = [asdict(table) for table in self.tables.values()]
        for table in tables:
            table["variables"] = list(table["variables"].items())
        runs = {table.trial: _runs(self.axes[table.trial]) for table in self.tables.values()}
        return vars(self) | {"tables": tables, "axes": self.axes | runs}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        tables, axes = {}, dict(fields["axes"])
        for table in fields["tables"]:
            variables = {name: Variable(**about) for name, about in table["variables"]}
            tuples = {key: tuple(table[key]) for key in ("dims", "outer")}
            tables[table["state"]] = Table(**table | tuples | {"variables": variables})
            axes[table["trial"]] = from_runs(fields["axes"][table["trial"]])
        return replace(cls(**fields), tables=tables, axes=axes)

    def provenance(self, axes: Axes) -> dict[str, Any]:
        """The attributes that say how the results along `axes` were made. Text suits netCDF too."""
        identities = {
            axis: {
                label: by_label[label] for label in axes.get(axis, by_label) if label in by_label
            }
            for axis, by_label in self.identities.items()
        }
        networks = {
            title: about
            for title, about in self.networks.items()
            if about["network"] in axes["network"]
            and all(value in axes[axis] for axis, value in about.get("at", {}).items())
        }
        texts = {"identities": identities, "networks": networks}
        texts |= {"settings": self.settings, "packages": self.packages}
        return {"format_version": FORMAT_VERSION, "kind": self.kind} | {
            name: json.dumps(value, sort_keys=True, ensure_ascii=False)
            for name, value in texts.items()
        }

    def add_axis(self, axis: str, owner: str | None, label: Any) -> None:
        """A new dimension, with the results so far at `label`. Their chunks are yet to move."""
        self.extra[axis], self.axes[axis], self.chunks[axis] = owner, [label], 1
        self.settings.pop(axis, None)
        self.tables = {name: _along(table, [axis]) for name, table in self.tables.items()}

    def grow(self, tables: Iterable[Table], axes: Axes) -> None:
        """Make room for these tables' variables, at these labels."""
        for declared in tables:
            table = self.tables.get(declared.state)
            new = {
                # Results from before a variable lack it, until a study asks for them again.
                name: replace(each, optional=each.optional or each.on_request or table is not None)
                for name, each in declared.variables.items()
                if table is None or name not in table.variables
            }
            table = table or _along(replace(declared, variables={}), self.extra)
            self.tables[table.state] = replace(table, variables=table.variables | new)
            for axis in table.dims:
                self.axes[axis] = list(dict.fromkeys([*self.axes.get(axis, []), *axes[axis]]))
            self.chunks = _chunk_lengths(table, self.axes) | self.chunks
        for package, installed in _versions().items():
            self.packages[package] = sorted({*self.packages.get(package, []), installed})


def _along(table: Table, axes: Iterable[str]) -> Table:
    """Extra axes follow the outer ones, and are outer themselves."""
    outer = (*table.outer, *axes)
    return replace(table, outer=outer, dims=outer + table.dims[len(table.outer) :])


def _chunk_lengths(table: Table, axes: Axes) -> dict[str, int]:
    """A chunk spans the settings of one network, with some room to grow, and a run of trials."""
    lengths = {
        axis: 1 if axis in table.outer else max(len(axes[axis]), 3)
        for axis in table.dims
        if axis != table.trial
    }
    trials = max(_CHUNK_VALUES // math.prod(lengths.values()), 1)
    return lengths | {table.trial: min(trials, _MOST_TRIALS_A_CHUNK)}


@cache
def _versions() -> dict[str, str]:
    return {package: version(package) for package in _PACKAGES}


def _runs(numbers: list[int]) -> list[list[int]]:
    """Consecutive numbers as [start, stop] pairs.

    >>> _runs([0, 1, 2, 7])
    [[0, 3], [7, 8]]
    """
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [[int(run[0]), int(run[-1]) + 1] for run in runs if len(run)]


def from_runs(runs: list[list[int]]) -> list[int]:
    return [number for run in runs for number in range(*run)]
