"""Stores of release 0.1.0. Their chunks are as ours, so a migration rewrites only metadata."""

import json
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import zarr

from spreadlab.io.notes import note
from spreadlab.storage.manifest import Manifest, from_runs
from spreadlab.storage.schema import Table, Variable

_RENAMED = {"method": "locator"}
_OLD_AXIS = "localization/method"
_OF_A_MAP = ("d_J_actual", "largest_component", "other_components")
# For each group and state: what it counts, its axis of trials, and its variables.
_TABLES: dict[str, dict[str, tuple[str, str, tuple[str, ...]]]] = {
    "localization": {"state": ("cells", "seed", ("precision", "rank", *_OF_A_MAP))},
    "competition": {
        "state": ("matches", "repeat", ("coverage", "target_coverage")),
        "overlap_state": ("overlaps", "repeat", ("overlap",)),
        "sir_state": ("SIR runs", "sir_run", ("sir_time", "sir_coverage")),
    },
}


def manifests_of(path: Path) -> dict[str, Manifest]:
    groups = dict(zarr.open_consolidated(path, mode="r").groups())
    return {name: _manifest(name, groups[name]) for name in _TABLES if name in groups}


def _manifest(kind: str, group: Any) -> Manifest:
    # Saving a variable into the group with xarray may have replaced these attributes.
    def attribute(name: str) -> dict[str, Any]:
        return json.loads(group.attrs.get(name, "{}"))

    manifest, axes = Manifest(kind, packages=attribute("packages")), attribute("axes")
    if not axes:
        note(
            f"A variable that was saved into the group {kind} replaced its record of the axes. The "
            "labels are those saved with it, which are wrong if it had them in another order."
        )
    for state, (counts, trial, names) in _TABLES[kind].items():
        old_dims = group[state].metadata.dimension_names
        dims = tuple(_RENAMED.get(axis, axis) for axis in old_dims)
        variables = {
            name: Variable(group[name].attrs["long_name"], shared=name in _OF_A_MAP)
            for name in names
        }
        outer = dims[: dims.index("network") + 1]
        table = Table(state, counts, dims, variables, trial, outer, mirrored="opponent" in dims)
        manifest.tables[state] = table
        manifest.chunks |= dict(zip(dims, group[state].chunks, strict=True))
        for old, axis in zip(old_dims, dims, strict=True):
            if old not in axes:
                manifest.axes[axis] = group[old][:].tolist()
            else:
                manifest.axes[axis] = from_runs(axes[old]) if axis == trial else axes[old]
    identities = attribute("identities")
    for axis, identity in identities.pop("setting", {}).items():
        manifest.settings[axis] = identity.get("name", f"own {axis}")
        identities[axis] = {manifest.settings[axis]: identity}
    for axis, by_label in identities.items():
        manifest.identities[_RENAMED.get(axis, axis)] = {
            label: _without_source_hash(identity) for label, identity in by_label.items()
        }
    networks = attribute("networks")
    manifest.networks = {label: about | {"network": label} for label, about in networks.items()}
    return manifest


def _without_source_hash(identity: dict[str, Any]) -> dict[str, Any]:
    """The old hash cannot be made again, so only recomputing can vouch for such a function."""
    if "source" not in identity:
        return identity
    return {key: value for key, value in identity.items() if key != "source"} | {"code": None}


def without_old_axis(nodes: Mapping[str, Any], theirs: Collection[str]) -> set[str]:
    """The coordinate `method` stays only while a variable of the user's lies along it."""
    others = set(theirs) - {_OLD_AXIS}
    beside = (nodes[path] for path in others if path.startswith("localization/"))
    used = any("method" in (node.get("dimension_names") or ()) for node in beside)
    return set(theirs) if used else others


def remove_old_axis(path: Path, listed: Collection[str]) -> None:
    if _OLD_AXIS not in listed:
        shutil.rmtree(path / _OLD_AXIS, ignore_errors=True)
