"""Letting a study into a store, without ever mixing results that were made differently."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from spreadlab.engine.kind import Request, versioned
from spreadlab.engine.requests import read_axis
from spreadlab.engine.study import GroupStudy, Study, differences, merged, without_settings
from spreadlab.io.notes import note
from spreadlab.storage.chunks import Box
from spreadlab.storage.group import Group
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.repair import repair
from spreadlab.storage.schema import State, Table
from spreadlab.storage.store import Store
from spreadlab.tasks.errors import InputError, unknown_name

_REASONS = {
    "code": "its code has changed, or a value bound into it",
    "fingerprint": "its content has changed",
    "scores": "its scores have changed",
    "along": "other settings of it are lists now, and its results have no place on those axes",
    "target": "its target has changed",
    "results_version": "this release of spreadlab computes it differently",
}


class Key(NamedTuple):
    """A labelled thing in a group. With no label, it is whatever an optional axis is set to."""

    group: str
    axis: str
    label: str | None = None

    def __str__(self) -> str:
        return self.axis if self.label is None else f"{self.axis} {self.label!r}"


def keys_of(study: GroupStudy) -> list[Key]:
    dims = {*study.kind.dims, *study.extra}
    keys = [Key(study.name, axis.name) for axis in study.kind.axes if axis.name not in dims]
    return keys + [
        Key(study.name, axis, label)
        for axis, by_label in study.identities.items()
        if axis in dims
        for label in by_label
    ]


def named(name: str, study: Study) -> list[Key]:
    """What `recompute` may mean by a name: a label, "locator:label" or an optional axis."""
    found = []
    for group in study.groups.values():
        for key in keys_of(group):
            label = group.requests[0].labels[key.axis][0] if key.label is None else key.label
            kinds = key.axis, group.kind.axis(key.axis).key.removesuffix("s")
            if name in (label, key.label or key.axis, *(f"{kind}:{label}" for kind in kinds)):
                found.append(key)
    return found


def check_recompute(study: Study, recompute: Collection[str]) -> None:
    labels = {key.label or key.axis for group in study.groups.values() for key in keys_of(group)}
    for name in recompute:
        if not named(name, study):
            raise unknown_name("label to recompute", name, sorted(labels))


def admit(
    store: Store, study: Study, recompute: Collection[str], before_dropping: Callable[[], object]
) -> None:
    """Refuse, before any result is touched; or drop what is to be replaced, and add new axes."""
    for name, manifest in store.manifests.items():
        if repair(store.group(name)):
            note(f"{store}: found damage in {name}; the results that it took must be run again.")
            manifest.n_chunks = store.group(name).count_chunks()
    known = [name for name in study.groups if name in store.manifests]
    for name in known:
        manifest, group = store.manifests[name], study.groups[name]
        if manifest.extra or manifest.kind != group.kind.name:
            group = study.groups[name] = GroupStudy(group.requests, manifest)
        _assume_defaults(manifest, group)
    changes = {
        key: change
        for name in known
        for key in keys_of(study.groups[name])
        if (change := _change(key, store.manifests[name], study.groups[name]))
    }
    replaced = {key for name in recompute for key in _meant(name, study, store, changes)}
    counts = {key: _count(store.group(key.group), key) for key in [*changes, *replaced]}
    for key, count in counts.items():
        if count and key not in replaced:
            raise mismatch(store, [key], changes[key], _could_be_an_axis(key, store, study))
    places = {
        (name, axis): _place_of_old_results(store, study.groups[name], axis, counts)
        for name in known
        for axis in study.groups[name].extra
        if axis not in store.manifests[name].extra
    }
    # Old results go before the new identity is recorded, so a kill in between mixes nothing.
    for key, count in counts.items():
        if count:
            before_dropping()
            note(f"Dropping all {count:,} results of the {key}.")
        _clear(store.group(key.group), key, study.groups[key.group])
    for (name, axis), label in places.items():
        _add_axis(store, study.groups[name], axis, label)


def _add_axis(store: Store, study: GroupStudy, axis: str, label: Any) -> None:
    owner = study.extra[axis]
    manifest = store.manifests[study.name] = store.group(study.name).with_axis(axis, owner, label)
    identities = manifest.identities.get(owner or "", {})
    identities |= {each: without_settings(old, [axis]) for each, old in identities.items()}
    if owner == "network":
        manifest.networks.clear()
    store.commit()


def make_room(store: Store, study: Study) -> None:
    """Grow the groups to hold the study, and record what stands behind its labels."""
    for name, group in study.groups.items():
        if name not in store.manifests:
            manifest = store.manifests[name] = Manifest(group.kind.name)
            for axis, owner in group.extra.items():
                manifest.add_axis(axis, owner, group.axes[axis][0])
        manifest = store.manifests[name]
        tables = {repr(plan.tables): plan.tables for each in group.plans for plan in each}
        manifest.grow([table for each in tables.values() for table in each], group.axes)
        for axis, by_label in group.identities.items():
            stored = manifest.identities.setdefault(axis, {})
            kept = stored if axis in manifest.axes else {}
            manifest.identities[axis] = kept | {
                label: merged(stored.get(label, {}), identity)
                for label, identity in by_label.items()
            }
        manifest.data = (group.data if store.path else {}) | manifest.data
        for key in keys_of(group):
            if key.label is None:
                (manifest.settings[key.axis],) = group.requests[0].labels[key.axis]
    store.commit()


def _assume_defaults(manifest: Manifest, study: GroupStudy) -> None:
    """Results from before an axis or a setting existed were made at its default."""
    if manifest.unrecorded:
        # It is taken to be of this study, which the audit then checks.
        optional = (axis.name for axis in study.kind.axes if axis.name not in manifest.axes)
        manifest.settings = {axis: study.requests[0].labels[axis][0] for axis in optional}
        return
    for axis in study.kind.axes:
        if axis.name not in manifest.axes and axis.name not in manifest.settings:
            default = Request(study.kind, study.name, study.requests[0].folder, {})
            read_axis(default, axis)
            (manifest.settings[axis.name],) = default.labels[axis.name]
            for label, entry in default.entries.get(axis.name, {}).items():
                manifest.identities[axis.name] = {label: versioned(axis.name, entry.first.identity)}
    for request in study.requests:
        for axis_name, entries in request.entries.items():
            stored = manifest.identities.get(axis_name, {})
            for label in stored.keys() & entries.keys():
                first, old = entries[label].first, stored[label]
                if old.get("name") == first.identity.get("name"):
                    defaults, along = first.defaults.items(), old.get("along", ())
                    stored[label] = {k: v for k, v in defaults if k not in along} | old


def _change(key: Key, manifest: Manifest, study: GroupStudy) -> str:
    """How the study's thing differs from the store's, in words; empty if it does not."""
    if manifest.unrecorded:
        return ""
    old_label, new_label = key.label, key.label
    if key.label is None:
        old_label, (new_label,) = manifest.settings[key.axis], study.requests[0].labels[key.axis]
    if key.axis not in study.identities:
        return "" if old_label == new_label else f"it was {old_label!r} and is now {new_label!r}"
    old = manifest.identities.get(key.axis, {}).get(str(old_label))
    if old is None:
        return (
            "what it was is not on record" if old_label in manifest.axes.get(key.axis, ()) else ""
        )
    new = study.identities[key.axis][str(new_label)]
    if old.get("code", "") is None and "code" in new:
        # Of such a function a store of format 1 knows little, so the audit must decide.
        new = {name: new.get(name) for name in old} | {"code": None}
    old = without_settings(old, [axis for axis, owner in study.extra.items() if owner == key.axis])
    return "; ".join(
        _REASONS.get(name, f"{name} was {old.get(name)!r} and is now {new.get(name)!r}")
        for name in (["name"] if old.get("name") != new.get("name") else differences(old, new))
    )


def _meant(name: str, study: Study, store: Store, changed: Collection[Key]) -> list[Key]:
    """Where several things go by one label, only those that have changed."""
    keys = [key for key in named(name, study) if key.group in store.manifests]
    if any(key in changed for key in keys):
        return [key for key in keys if key in changed]
    if len({key.axis for key in keys}) > 1:
        choices = " or ".join(sorted({f"'{key.axis}:{name}'" for key in keys}))
        raise InputError(f"{name!r} labels more than one thing: recompute {choices}")
    return keys


def _place_of_old_results(store: Store, study: GroupStudy, axis: str, gone: Collection[Key]) -> Any:
    """The label that the results so far have along a new axis."""
    manifest, owner = store.manifests[study.name], study.extra[axis]
    if owner is None:
        labels = {manifest.settings[axis]}
    else:
        stored = manifest.identities.get(owner, {})
        kept = (stored[label] for label in stored if Key(study.name, owner, label) not in gone)
        labels = {each[axis] for each in kept if each.get(axis) is not None}
    if len(labels) > 1 or None in labels:
        had = "no one value" if len(labels) > 1 else "no value"
        raise InputError(
            f"{store} cannot gain the axis {axis}, since its results so far have {had} of it. "
            "Use another store, or give this part of the study a name of its own"
        )
    return labels.pop() if labels else study.axes[axis][0]


def _slabs_of(group: Group, key: Key, axes: Collection[str]) -> Iterator[tuple[Table, Box]]:
    whole = key.label is None or key.axis not in group.manifest.axes
    label = group.manifest.settings.get(key.axis) if whole else key.label
    if key.label not in (None, label) or label not in group.manifest.axes.get(key.axis, [label]):
        return
    for table in group.tables:
        for axis in [None] if whole else set(axes) & set(table.dims):
            for slab in group.stored_slabs(table, {axis: [label]} if axis else None):
                yield table, slab


def _count(group: Group, key: Key) -> int:
    return sum(
        int(np.isin(group.get(table, table.state, slab), [State.DONE, State.UNREACHABLE]).sum())
        for table, slab in _slabs_of(group, key, [key.axis])
    )


def _clear(group: Group, key: Key, study: GroupStudy) -> None:
    for table, slab in _slabs_of(group, key, study.kind.with_twins(key.axis)):
        state = group.get(table, table.state, slab)
        group.set(table, table.state, slab, np.minimum(state, np.int8(State.PENDING)))
        for name, variable in table.variables.items():
            if not (variable.shared and key.axis == table.dims[-1]):
                group.set(table, name, slab, np.nan)
    manifest = group.manifest
    label = key.label or manifest.settings[key.axis]
    manifest.data.pop(f"{key.axis}:{label}", None)
    manifest.identities.get(key.axis, {}).pop(label, None)
    if key.axis == "network":
        kept = manifest.networks.items()
        manifest.networks = {title: each for title, each in kept if each["network"] != key.label}


def _could_be_an_axis(key: Key, store: Store, study: Study) -> bool:
    """An optional axis can hold both its old and its new value, unless one of them is None."""
    if key.label is not None:
        return False
    old = store.manifests[key.group].settings[key.axis]
    (new,) = study.groups[key.group].requests[0].labels[key.axis]
    return old != new and None not in (old, new)


def mismatch(store: Store, keys: list[Key], change: str, as_axis: bool = False) -> InputError:
    names = [key.label or key.axis for key in keys]
    keep = "use another label or store" if keys[0].label else "use another store"
    flags = " ".join(f"--recompute {name}" for name in names)
    return InputError(
        f"{store} holds results for another {' or '.join(map(str, keys))}: {change}. "
        f"To keep them, {keep}{', or give a list of both' if as_axis else ''}; to replace them, "
        f"pass recompute={names!r} ({flags})"
    )
