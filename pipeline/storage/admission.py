"""Letting a study into a store, without ever mixing results that were made differently."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from spreadlab.notes import note
from spreadlab.storage.group import Box, Group
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.repair import repair
from spreadlab.storage.schema import SCHEMAS, Axes, Schema, State, Table
from spreadlab.storage.store import Store
from spreadlab.tasks import RESULTS_VERSION
from spreadlab.tasks.errors import InputError, unknown_name


class Request(Protocol):
    """A grid of results that a study asks for."""

    @property
    def schema(self) -> Schema: ...
    @property
    def axes(self) -> Axes: ...
    @property
    def identities(self) -> dict[str, dict[str, Any]]: ...


def identities_of(requests: Sequence[Request]) -> dict[tuple[str, str, str], Any]:
    """(group, kind, label) → identity. Within a study, a label means one thing."""
    merged: dict[tuple[str, str, str], Any] = {}
    for request in requests:
        for kind, by_label in request.identities.items():
            for label, identity in json.loads(json.dumps(by_label)).items():
                if merged.setdefault((request.schema.name, kind, label), identity) != identity:
                    raise InputError(f"the {kind} {label!r} differs between parts of the study")
    return merged


def check_recompute(requests: Sequence[Request], recompute: Collection[str]) -> None:
    labels = {label for _, _, label in identities_of(requests)}
    for label in recompute:
        if label not in labels:
            raise unknown_name("label to recompute", label, sorted(labels))


def admit(store: Store, requests: Sequence[Request], recompute: Collection[str]) -> None:
    """Refuse, before any result is touched, or else make room for the requests."""
    groups = {name: Group(store, SCHEMAS[name]) for name in store.manifests}
    for group in groups.values():
        if group.manifest.results_version != RESULTS_VERSION:
            raise InputError(
                f"{store} has results version {group.manifest.results_version}, and this "
                f"spreadlab computes version {RESULTS_VERSION}. It still opens; run to a new store"
            )
    for name, group in groups.items():
        if repair(group):
            note(f"{store}: found damage in {name}; the results that it took are pending again.")

    identities = identities_of(requests)
    replaced = []
    for (name, kind, label), identity in identities.items():
        stored = groups[name].manifest.identities[kind].get(label) if name in groups else None
        if stored and "scores" in stored and "scores" in identity and label not in recompute:
            # Scores come network by network, and a study may name other networks than the last.
            identity["scores"] = stored["scores"] | identity["scores"]
            stored = {"scores": identity["scores"] | stored["scores"]}
        if stored is not None and (stored != identity or label in recompute):
            if label not in recompute and _has_results(groups[name], kind, label):
                raise _mismatch(store, kind, label, stored, identity)
            replaced.append((groups[name], kind, label))
    # Old results go before the new identity is recorded, so a kill in between mixes nothing.
    for group, kind, label in replaced:
        _clear(group, kind, label)

    for request in requests:
        manifest = store.manifests.setdefault(request.schema.name, Manifest())
        manifest.grow(request.schema, request.axes)
    for (name, kind, label), identity in identities.items():
        store.manifests[name].identities.setdefault(kind, {})[label] = identity
    store.commit()


def _slabs_of(group: Group, kind: str, label: str) -> Iterator[tuple[Table, Box]]:
    selections: list[Axes] = [{axis: [label]} for axis in group.schema.identified[kind]]
    for table in group.schema.tables:
        for selection in selections or [{}]:
            if set(selection) <= set(table.dims):
                for slab in group.slabs(table, group.box(table, selection)):
                    yield table, slab


def _has_results(group: Group, kind: str, label: str) -> bool:
    return any(
        np.isin(group.get(table.state, slab), [State.DONE, State.UNREACHABLE]).any()
        for table, slab in _slabs_of(group, kind, label)
    )


def _clear(group: Group, kind: str, label: str) -> None:
    for table, slab in _slabs_of(group, kind, label):
        state = group.get(table.state, slab)
        group.set(table.state, slab, np.minimum(state, np.int8(State.PENDING)))
        for name in table.values | ({} if kind == table.dims[-1] else table.shared):
            group.set(name, slab, np.nan)
    if kind == "network":
        group.manifest.networks.pop(label, None)


def _mismatch(store: Store, kind: str, label: str, stored: Any, asked: Any) -> InputError:
    reasons = {
        "source": "its code has changed",
        "fingerprint": "its content has changed",
        "scores": "its scores have changed",
        "target": "its target has changed",
    }
    changes = "; ".join(
        reasons.get(key, f"{key} was {stored.get(key)!r} and is now {asked.get(key)!r}")
        for key in sorted(stored | asked)
        if stored.get(key) != asked.get(key)
    )
    elsewhere = "store" if kind == "setting" else "label or store"
    return InputError(
        f"{store} holds results for another {kind} {label!r}: {changes}. To keep them, use another "
        f"{elsewhere}; to replace them, pass recompute=[{label!r}] (--recompute {label})"
    )
