"""The zarr metadata and coordinates by which other programs open a store."""

import json
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec

from spreadlab.storage.chunks import ZSTD_LEVEL
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.schema import FORMAT_VERSION, coordinate

ROOT = "zarr.json"
_LABELS_A_CHUNK = 2**12
_CODECS = (ZstdCodec(level=ZSTD_LEVEL), Crc32cCodec())


def nodes_of(manifests: Mapping[str, Manifest]) -> set[str]:
    """The paths of the groups and arrays that are ours."""
    arrays = {
        f"{group}/{name}"
        for group, manifest in manifests.items()
        for table in manifest.tables.values()
        for name in (*table.dims, *table.names)
    }
    return {*manifests, *arrays}


def listed_in(root: Mapping[str, Any]) -> dict[str, Any]:
    """The metadata of each group and array, as consolidated in the root."""
    return (root.get("consolidated_metadata") or {}).get("metadata", {})


def metadata_files(
    manifests: Mapping[str, Manifest], old_root: Mapping[str, Any], theirs: Collection[str]
) -> dict[str, bytes]:
    """Every file but the results' chunks, the root last. `theirs` are nodes to go on listing."""
    layout: dict[str, Any] = {}
    attributes = old_root.get("attributes", {}) | {"spreadlab_format": FORMAT_VERSION}
    top = zarr.create_group(layout, attributes=attributes)
    for name in sorted(manifests):
        manifest = manifests[name]
        _fill(top.create_group(name, attributes=manifest.provenance(manifest.axes)), manifest)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Consolidated metadata is currently not part")
        zarr.consolidate_metadata(layout)
    root = json.loads(layout.pop(ROOT).to_bytes())
    nodes = listed_in(root) | {
        path: node for path, node in listed_in(old_root).items() if path in theirs
    }
    # zarr expects the children of a group to stand together.
    root["consolidated_metadata"]["metadata"] = {
        path: nodes[path] for path in sorted(nodes, key=lambda path: (path.count("/"), path))
    }
    files = {key: content.to_bytes() for key, content in sorted(layout.items())}
    return files | {ROOT: json.dumps(root, indent=2).encode()}


def _fill(group: zarr.Group, manifest: Manifest) -> None:
    for axis, labels in manifest.axes.items():
        values = coordinate(labels)
        group.create_array(
            axis,
            shape=values.shape,
            dtype=str if values.dtype == object else values.dtype,
            chunks=(_LABELS_A_CHUNK,),
            compressors=_CODECS,
            dimension_names=[axis],
            config={"write_empty_chunks": True},
        )[:] = values
    for table in manifest.tables.values():
        for name in table.names:
            dims = table.dims_of(name)
            group.create_array(
                name,
                shape=tuple(len(manifest.axes[axis]) for axis in dims),
                dtype=table.fill(name).dtype,
                fill_value=table.fill(name),
                chunks=tuple(manifest.chunks[axis] for axis in dims),
                chunk_key_encoding={"name": "default", "separator": "."},
                compressors=_CODECS,
                dimension_names=dims,
                attributes=table.attributes(name),
            )


def fits(
    store: Path, path: str, nodes: Mapping[str, Any], manifests: Mapping[str, Manifest]
) -> bool:
    """Whether a node of the user's can go on being listed. Its files stay in any case.

    An array in one of our groups cannot once an axis has grown, or if it was saved with the labels
    in another order, which xarray then wrote over ours.
    """
    group, node = path.rpartition("/")[0], nodes[path]
    axes = manifests[group].axes if group in manifests else {}
    return all(
        size == len(axes[axis])
        and np.array_equal(zarr.open_array(store / group / axis, mode="r")[:], axes[axis])
        for axis, size in zip(
            node.get("dimension_names") or (), node.get("shape", ()), strict=False
        )
        if axis in axes
    )
