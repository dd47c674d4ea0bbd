"""Recomputing a few stored results of a user's function before the rest are trusted.

No digest sees every edit: the function may read a file, or an object that has changed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from spreadlab.engine.admission import Key, mismatch
from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import as_arguments
from spreadlab.engine.kind import Plan, Request, versioned
from spreadlab.engine.ledger import Ledger
from spreadlab.engine.requests import read_axis, variant_at
from spreadlab.engine.study import GroupStudy, Study
from spreadlab.io.notes import note
from spreadlab.storage.chunks import Box
from spreadlab.storage.group import Group
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.schema import State, Table
from spreadlab.storage.store import Store
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.streams import stream

# A table may have this variable, for all that a function returned. Few results then tell much.
CHECKSUM = "checksum"
_FEWEST, _FEWEST_WITHOUT_CHECKSUM, _MOST_SLABS = 3, 24, 16
# Another machine's arithmetic may differ in the last digits.
_ROUNDING = 1e-9


def checksum(scores: np.ndarray) -> np.ndarray:
    """A number for each row, which moves if any score does, but not with their rounding errors."""
    weights = 1 + np.arange(scores.shape[-1]) * 0.618_033_988_749_895 % 1
    return (np.arcsinh(np.nan_to_num(scores, nan=-0.7, posinf=1.3, neginf=-1.1)) * weights).sum(-1)


class Audit(Ledger):
    """Hands the sampled results out as pending, and keeps what comes back in place of writing."""

    def __init__(self, store: Store, samples: dict[Plan, Block]) -> None:
        super().__init__(store)
        self.samples = samples
        self.found = {
            plan: block.table.blank(block.wanted.shape) for plan, block in samples.items()
        }

    def pending(self, plan: Plan, table: Table, **labels: list[Any]) -> Iterator[Block]:
        block = self.samples[plan]
        if table.state == block.table.state:
            yield block

    def record(self, plan: Plan, block: Block, variables: dict[str, np.ndarray]) -> None:
        table, whole = block.table, self.samples[plan].axes
        box = [[whole[axis].index(label) for label in block.axes[axis]] for axis in table.dims]
        settled = variables[table.state] != State.UNASKED
        for name, values in variables.items():
            if values.ndim == settled.ndim:
                found = self.found[plan][name]
                found[np.ix_(*box)] = np.where(settled, values, found[np.ix_(*box)])

    def describe(self, plan: Plan, network: str, **about: Any) -> None:
        pass

    def stored(self, plan: Plan) -> dict[str, np.ndarray]:
        block = self.samples[plan]
        _, table, box = self._place(plan, block.table, block.axes)
        return {name: self._get(plan, block.table, name, box) for name in table.names}

    def differing(self, plan: Plan, other: dict[str, np.ndarray]) -> np.ndarray:
        block, found = self.samples[plan], self.found[plan]
        differs = found[block.table.state] != other[block.table.state]
        for name, variable in block.table.variables.items():
            if name in other and not (variable.shared or variable.on_request):
                same = np.isclose(found[name], other[name], rtol=_ROUNDING, atol=0)
                differs |= ~(same | np.isnan(other[name]))
        return differs & block.wanted


def audit(store: Store, study: Study, drive: Callable[[Sequence[Plan], Ledger], bool]) -> None:
    """Raise if a user's function no longer gives what the store holds. `drive` runs plans."""
    samples: dict[Plan, Block] = {}
    for name, group in study.groups.items():
        for key in _in_doubt(group, store.manifests[name]) if name in store.manifests else ():
            found = _samples(store.group(name), group, key)
            if found is None:
                _check_data(store, group, key)
            samples |= found or {}
    first = Audit(store, samples)
    if not samples or not drive(list(samples), first):
        return
    verdicts: dict[Key, list[bool]] = defaultdict(list)
    wrong = {plan: first.differing(plan, first.stored(plan)) for plan in samples}
    for plan, block in samples.items():
        everything = [(axis, label) for axis in plan.chosen for label in plan.chosen[axis]]
        for axis, label in everything if store.manifests[plan.group].unrecorded else plan.own:
            used = np.any([block.at({a: label}) for a in plan.kind.with_twins(axis)], 0)
            key = Key(plan.group, axis, label if axis in store.manifests[plan.group].axes else None)
            verdicts[key] += wrong[plan][used].tolist()
    changed = [key for key, each in verdicts.items() if each and all(each)]
    changed = changed or [key for key, each in verdicts.items() if any(each)]
    if not changed:
        return
    plan = next(plan for plan in samples if wrong[plan].any())
    second = Audit(store, {plan: replace(samples[plan], wanted=wrong[plan])})
    drive([plan], second)
    where = as_arguments(samples[plan].first_of(wrong[plan]))
    if first.failures:
        raise mismatch(store, changed, f"it now fails at {where}, with {first.failures[0].cause}")
    if second.differing(plan, first.found[plan]).any():
        raise InputError(
            f"the {' or '.join(map(str, changed))} gives another result each time at {where}, so "
            f"nothing can be added to {store}. Name the argument `rng` and draw from that alone, "
            "not from np.random or random; then recompute it"
        )
    raise mismatch(store, changed, f"it now gives another result at {where}")


def _in_doubt(study: GroupStudy, manifest: Manifest) -> list[Key]:
    return [
        Key(study.name, axis, label)
        for axis, by_label in study.identities.items()
        for label, identity in by_label.items()
        if (axis == "network" if manifest.unrecorded else "code" in identity)
    ]


def _check_data(store: Store, study: GroupStudy, key: Key) -> None:
    """The next best thing, where the study lacks what it would take to recompute any result."""
    name = f"{key.axis}:{key.label}"
    if store.manifests[key.group].data.get(name, study.data.get(name)) != study.data.get(name):
        change = (
            "an object that it names has changed, and this study has none of the stored networks "
            "and opponents by which to tell whether that matters"
        )
        raise mismatch(store, [key], change)
    note(f"This study shares too little with the stored results of the {key} to recompute any.")


def _samples(group: Group, study: GroupStudy, key: Key) -> dict[Plan, Block] | None:
    """From the kind's first table. None if it has results, but none that the study can remake."""
    manifest, table = group.manifest, group.tables[0]
    if key.label not in manifest.axes.get(key.axis, [key.label]):
        return {}
    only = {key.axis: [key.label]} if key.axis in table.dims else None
    slabs = [
        slab
        for slab in group.stored_slabs(table, only)
        if (group.get(table, table.state, slab) == State.DONE).any()
    ]
    request = next(each for each in study.requests if key.label in each.entries[key.axis])
    entries = {
        axis: {label: e for each in study.requests for label, e in each.entries[axis].items()}
        for axis in request.entries
    }
    request = replace(request, entries=entries, labels=dict(request.labels))
    samples = dict(_from_slabs(group, request, slabs))
    if samples or not slabs:
        return samples
    return dict(_from_slabs(group, _with_stored_built_ins(request, group), slabs)) or None


def _with_stored_built_ins(request: Request, group: Group) -> Request:
    entries = {axis: dict(by_label) for axis, by_label in request.entries.items()}
    for axis, by_label in entries.items():
        for label, identity in group.manifest.identities.get(axis, {}).items():
            plain = {key: value for key, value in identity.items() if key != "results_version"}
            if label not in by_label and "name" in plain and versioned(axis, plain) == identity:
                made = replace(request, entries=dict(request.entries), labels={})
                with suppress(InputError):
                    read_axis(made, request.kind.axis(axis), {label: plain})
                    by_label |= made.entries[axis]
    return replace(request, entries=entries)


def _from_slabs(group: Group, request: Request, slabs: list[Box]) -> Iterator[tuple[Plan, Block]]:
    """The first and the last slab of each network, or as many as is reasonable."""
    table, by_outer = group.tables[0], defaultdict(list)
    for slab in slabs:
        labels = group.labels(table, slab)
        if all(labels[a][0] in request.entries.get(a, labels[a]) for a in table.outer):
            by_outer[tuple(labels[axis][0] for axis in table.outer)].append(slab)
    ends = [slab for each in by_outer.values() for slab in each[:: max(len(each) - 1, 1)]]
    for slab in ends[:: -(-len(ends) // _MOST_SLABS) or 1]:
        with suppress(InputError):
            yield from _from_slab(group, request, slab)


def _from_slab(group: Group, request: Request, slab: Box) -> Iterator[tuple[Plan, Block]]:
    table, kind = group.tables[0], request.kind
    labels, done = group.labels(table, slab), group.get(table, table.state, slab) == State.DONE
    usable, source = Block(table, labels, done), {a.name: a.same_as or a.name for a in kind.axes}
    for axis in table.dims:
        for label in set(labels[axis]) - set(
            request.entries.get(source.get(axis, ""), labels[axis])
        ):
            done &= ~usable.at({axis: label})
    if not done.any():
        return
    sure = (
        CHECKSUM in table.variables and not np.isnan(group.get(table, CHECKSUM, slab)[done]).all()
    )
    picks = _covering(np.argwhere(done), table, _FEWEST if sure else _FEWEST_WITHOUT_CHECKSUM)
    picked = {axis: [labels[axis][i] for i in picks[:, dim]] for dim, axis in enumerate(table.dims)}
    used: dict[str, list[Any]] = defaultdict(list)
    for axis, along in picked.items():
        used[source.get(axis, axis)] = list(dict.fromkeys(used[source.get(axis, axis)] + along))
    constant = {
        axis.name: request.labels[axis.name] for axis in kind.axes if not (axis.key or axis.same_as)
    }
    plan = kind.plan(variant_at(request, group.manifest.extra, used | constant))
    block = Block.whole(plan.tables[0], plan.axes)
    block.wanted[...] = False
    block.wanted[tuple([*map(plan.axes[a].index, picked[a])] for a in block.table.dims)] = True
    yield plan, block


def _covering(results: np.ndarray, table: Table, fewest: int) -> np.ndarray:
    """A few rows of positions, among which every label occurs but for the trials'."""
    results = stream("audit").permutation(results)
    picks = list(range(min(fewest, len(results))))
    for dim, axis in enumerate(table.dims):
        if axis != table.trial:
            positions, firsts = np.unique(results[:, dim], return_index=True)
            picks += firsts[~np.isin(positions, results[picks, dim])].tolist()
    return results[picks]
