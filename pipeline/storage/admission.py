"""Letting a study into a store, without ever mixing results that were made differently."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from spreadlab.io.notes import note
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


class Key(NamedTuple):
    """A labelled thing in a store, such as the method "mine" of the group "localization"."""

    group: str
    kind: str
    label: str


def identities_of(requests: Sequence[Request]) -> dict[Key, Any]:
    """Within a study, a label means one thing."""
    merged: dict[Key, Any] = {}
    for request in requests:
        for kind, by_label in request.identities.items():
            for label, identity in json.loads(json.dumps(by_label)).items():
                if merged.setdefault(Key(request.schema.name, kind, label), identity) != identity:
                    raise InputError(f"the {kind} {label!r} differs between parts of the study")
    return merged


def check_recompute(requests: Sequence[Request], recompute: Collection[str]) -> None:
    keys = identities_of(requests)
    for name in recompute:
        if not _named(name, keys):
            raise unknown_name("label to recompute", name, sorted({key.label for key in keys}))


def admit(
    store: Store,
    requests: Sequence[Request],
    recompute: Collection[str],
    before_dropping: Callable[[], object],
) -> None:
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

    asked = identities_of(requests)
    stored = {
        Key(name, kind, label): identity
        for name, group in groups.items()
        for kind, by_label in group.manifest.identities.items()
        for label, identity in by_label.items()
        if (name, kind, label) in asked
    }
    changed = {key for key in stored if _differs(stored[key], asked[key])}
    replaced = {key for name in recompute for key in _meant(name, stored, changed)}
    counts = {key: _count_results(groups[key.group], key) for key in sorted(changed | replaced)}
    for key, count in counts.items():
        if count and key not in replaced:
            raise _mismatch(store, key, stored[key], asked[key])

    # Old results go before the new identity is recorded, so a kill in between mixes nothing.
    for key, count in counts.items():
        if count:
            before_dropping()
            note(f"Dropping all {count:,} results of the {key.kind} {key.label!r}.")
        _clear(groups[key.group], key)
    for request in requests:
        manifest = store.manifests.setdefault(request.schema.name, Manifest())
        manifest.grow(request.schema, request.axes)
    for key, identity in asked.items():
        if "scores" in identity and key in stored and key not in counts:
            identity["scores"] |= stored[key]["scores"]
        store.manifests[key.group].identities.setdefault(key.kind, {})[key.label] = identity
    store.commit()


def _differs(stored: dict[str, Any], asked: dict[str, Any]) -> bool:
    if "scores" in stored and "scores" in asked:
        # Scores come network by network, and a study may name other networks than the last.
        return stored["scores"] | asked["scores"] != asked["scores"] | stored["scores"]
    return stored != asked


def _named(name: str, keys: Iterable[Key]) -> list[Key]:
    return [key for key in keys if name in (key.label, f"{key.kind}:{key.label}")]


def _meant(name: str, stored: Iterable[Key], changed: set[Key]) -> list[Key]:
    """Where several things go by one label, only those that have changed."""
    named = _named(name, stored)
    if changed.intersection(named):
        return [key for key in named if key in changed]
    if len({key.kind for key in named}) > 1:
        choices = " or ".join(sorted({f"'{key.kind}:{key.label}'" for key in named}))
        raise InputError(f"{name!r} labels more than one thing: recompute {choices}")
    return named


def _slabs_of(group: Group, key: Key) -> Iterator[tuple[Table, Box]]:
    selections: list[Axes] = [{axis: [key.label]} for axis in group.schema.identified[key.kind]]
    for table in group.schema.tables:
        for selection in selections or [{}]:
            if set(selection) <= set(table.dims):
                for slab in group.slabs(table, group.box(table, selection)):
                    yield table, slab


def _count_results(group: Group, key: Key) -> int:
    return sum(
        int(np.isin(group.get(table.state, slab), [State.DONE, State.UNREACHABLE]).sum())
        for table, slab in _slabs_of(group, key)
    )


def _clear(group: Group, key: Key) -> None:
    for table, slab in _slabs_of(group, key):
        state = group.get(table.state, slab)
        group.set(table.state, slab, np.minimum(state, np.int8(State.PENDING)))
        for name in table.values | ({} if key.kind == table.dims[-1] else table.shared):
            group.set(name, slab, np.nan)
    if key.kind == "network":
        group.manifest.networks.pop(key.label, None)


def _mismatch(store: Store, key: Key, stored: Any, asked: Any) -> InputError:
    _, kind, label = key
    reasons = {
        "source": "its code has changed, or a value bound into it",
        "fingerprint": "its content has changed",
        "scores": "its scores have changed",
        "target": "its target has changed",
    }
    changes = "; ".join(
        reasons.get(name, f"{name} was {stored.get(name)!r} and is now {asked.get(name)!r}")
        for name in sorted(stored | asked)
        if stored.get(name) != asked.get(name)
    )
    elsewhere = "store" if kind == "setting" else "label or store"
    return InputError(
        f"{store} holds results for another {kind} {label!r}: {changes}. To keep them, use another "
        f"{elsewhere}; to replace them, pass recompute=[{label!r}] (--recompute {label})"
    )
