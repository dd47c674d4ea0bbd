"""A group's description of itself, from which all of its zarr metadata follows."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Self

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec

from spreadlab.storage.schema import (
    FORMAT_VERSION,
    OUTER_AXES,
    TRIAL_AXES,
    Axes,
    Schema,
    coordinate,
)
from spreadlab.tasks import RESULTS_VERSION

_PACKAGES = ("spreadlab", "numpy", "scipy", "numba", "networkx", "dask", "xarray", "zarr")
_CHUNK_VALUES = 2**17
_MOST_TRIALS_A_CHUNK = 256
_LABELS_A_CHUNK = 2**12
# zstd alone accepts a flipped bit.
_CODECS = (ZstdCodec(level=1), Crc32cCodec())


@dataclass
class Manifest:
    """Kept in the group's attributes, each field as JSON text, so that netCDF can hold it too.

    Attributes:
        axes: the labels along each axis. They only grow at their ends.
        chunks: the chunk length along each axis, fixed when the group is made.
        identities: kind → label → the settings, source hash or fingerprint behind the label.
        networks: label → its catalogue name and its statistics.
        packages: name → every version that has written to the group.
    """

    axes: Axes = field(default_factory=dict)
    chunks: dict[str, int] = field(default_factory=dict)
    identities: dict[str, dict[str, Any]] = field(default_factory=dict)
    networks: dict[str, dict[str, Any]] = field(default_factory=dict)
    packages: dict[str, list[str]] = field(default_factory=dict)
    results_version: int = RESULTS_VERSION

    @classmethod
    def from_attributes(cls, attributes: Mapping[str, Any]) -> Self:
        names = ("axes", "chunks", "identities", "networks", "packages")
        fields = {name: json.loads(attributes[name]) for name in names}
        for axis in set(TRIAL_AXES) & set(fields["axes"]):
            fields["axes"][axis] = [n for run in fields["axes"][axis] for n in range(*run)]
        return cls(**fields, results_version=attributes["results_version"])

    def provenance(self, schema: Schema, axes: Axes) -> dict[str, Any]:
        """The attributes that say how the results along `axes` were made."""
        identities = {
            kind: {
                label: identity
                for label, identity in self.identities.get(kind, {}).items()
                if not labelled or label in axes[labelled[0]]
            }
            for kind, labelled in schema.identified.items()
        }
        networks = {name: about for name, about in self.networks.items() if name in axes["network"]}
        return {
            "format_version": FORMAT_VERSION,
            "results_version": self.results_version,
            "identities": _text(identities),
            "networks": _text(networks),
            "packages": _text(self.packages),
        }

    def grow(self, schema: Schema, axes: Axes) -> None:
        for axis, labels in axes.items():
            self.axes[axis] = list(dict.fromkeys([*self.axes.get(axis, []), *labels]))
        self.chunks = self.chunks or _chunk_lengths(schema, self.axes)
        for package in _PACKAGES:
            self.packages[package] = sorted({*self.packages.get(package, []), version(package)})

    def lay_out(self, schema: Schema, root: zarr.Group) -> None:
        """Create the group with its coordinates, and its variables without any values."""
        axes = {
            axis: _runs(labels) if axis in TRIAL_AXES else labels
            for axis, labels in self.axes.items()
        }
        layout = {"axes": _text(axes), "chunks": _text(self.chunks)}
        group = root.create_group(
            schema.name, attributes=self.provenance(schema, self.axes) | layout
        )
        for axis, labels in self.axes.items():
            values = coordinate(axis, labels)
            group.create_array(
                axis,
                shape=values.shape,
                dtype=str if values.dtype == object else values.dtype,
                chunks=(_LABELS_A_CHUNK,),
                compressors=_CODECS,
                dimension_names=[axis],
                config={"write_empty_chunks": True},
            )[:] = values
        for table in schema.tables:
            for name, dims in table.variables.items():
                group.create_array(
                    name,
                    shape=tuple(len(self.axes[axis]) for axis in dims),
                    dtype=table.fill(name).dtype,
                    fill_value=table.fill(name),
                    chunks=tuple(self.chunks[axis] for axis in dims),
                    chunk_key_encoding={"name": "default", "separator": "."},
                    compressors=_CODECS,
                    dimension_names=dims,
                    attributes=table.attributes(name),
                )


def _chunk_lengths(schema: Schema, axes: Axes) -> dict[str, int]:
    """A chunk spans the settings of one network, with some room to grow, and a run of trials."""
    lengths = {
        axis: 1 if axis in OUTER_AXES else max(len(labels), 3)
        for axis, labels in axes.items()
        if axis not in TRIAL_AXES
    }
    a_trial = math.prod(lengths.get(axis, 1) for axis in schema.tables[0].dims)
    trials = min(max(_CHUNK_VALUES // a_trial, 1), _MOST_TRIALS_A_CHUNK)
    return {axis: lengths.get(axis, trials) for axis in axes}


def _runs(numbers: list[int]) -> list[list[int]]:
    """Consecutive numbers as [start, stop] pairs.

    >>> _runs([0, 1, 2, 7])
    [[0, 3], [7, 8]]
    """
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [[int(run[0]), int(run[-1]) + 1] for run in runs if len(run)]


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
