"""The driver's books: what is left to do, results on their way to the store, and failures."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spreadlab.engine.blocks import Block
from spreadlab.engine.kind import Plan
from spreadlab.storage.chunks import Box
from spreadlab.storage.group import Group, Piece
from spreadlab.storage.schema import Axes, State, Table
from spreadlab.storage.store import Store

_MOST_CAUSES_LISTED = 20


@dataclass
class Tally:
    """Of the cells, matches or runs asked for: how many are settled, and were so at the start."""

    asked: int = 0
    settled: int = 0
    found: int = 0
    unreachable: int = 0

    def __str__(self) -> str:
        return f"{self.settled:,} of {self.asked:,}"


class Failure(NamedTuple):
    """`at` holds the labels of the first result that it struck."""

    at: Mapping[str, Any]
    cause: str
    results: int = 1


class Ledger:
    """Plans see tables along their kind's own dims; the group's extra ones are put in here."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.groups = {name: store.group(name) for name in store.manifests}
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self._failures: dict[str, Failure] = {}
        self._unwritten: dict[str, list[Piece]] = defaultdict(list)
        self._described = False
        self._due = time.monotonic() + 1

    @property
    def failures(self) -> list[Failure]:
        """One for each cause, with the first place where it struck."""
        return list(self._failures.values())

    def ask(self, plan: Plan) -> None:
        """Mark what is wanted and not settled as pending. Failures get another try."""
        for table in plan.tables:
            group, stored, box = self._place(plan, table, plan.axes)
            tally = self.tallies[table.counts]
            for slab in group.slabs(stored, box):
                state = self._get(plan, table, table.state, slab)
                wanted = np.broadcast_to(plan.wanted(table), state.shape)
                new = wanted & ((state == State.UNASKED) | (state == State.FAILED))
                if new.any():
                    state[new] = State.PENDING
                    group.set(stored, table.state, slab, state.reshape([*map(len, slab)]))
                left = wanted & self._left(plan, table, slab, state)
                tally.asked += table.count(wanted)
                tally.found += table.count(wanted) - table.count(left)
                tally.unreachable += table.count(wanted & (state == State.UNREACHABLE))
            tally.settled = tally.found

    def pending(self, plan: Plan, table: Table, **labels: list[Any]) -> Iterator[Block]:
        """What is left of a plan, or of some of its labels, a slab at a time."""
        group, stored, box = self._place(plan, table, plan.axes | labels)
        for slab in group.slabs(stored, box):
            state = self._get(plan, table, table.state, slab)
            left = self._left(plan, table, slab, state) & plan.wanted(table)
            if left.any():
                along = group.labels(stored, slab)
                yield Block(table, {axis: along[axis] for axis in table.dims}, left)

    def values(self, plan: Plan, table: Table, name: str) -> Iterator[tuple[Axes, np.ndarray]]:
        """One variable of a plan as it is stored, a slab at a time."""
        group, stored, box = self._place(plan, table, plan.axes)
        for slab in group.slabs(stored, box):
            yield group.labels(stored, slab), self._get(plan, table, name, slab)

    def _left(self, plan: Plan, table: Table, slab: Box, state: np.ndarray) -> np.ndarray:
        """Those pending, and those that were done before some variable was measured."""
        left, stored = state == State.PENDING, self.groups[plan.group].manifest.tables[table.state]
        for name, variable in table.variables.items():
            if stored.variables[name].optional and not variable.optional:
                lacking = np.isnan(self._get(plan, table, name, slab))
                left |= (state == State.DONE) & (lacking[..., None] if variable.shared else lacking)
        return left

    def _place(self, plan: Plan, table: Table, axes: Axes) -> tuple[Group, Table, Box]:
        group = self.groups[plan.group]
        stored = group.manifest.tables[table.state]
        extra = {axis: [plan.at[axis]] for axis in group.manifest.extra}
        return group, stored, group.box(stored, axes | extra)

    def _get(self, plan: Plan, table: Table, name: str, slab: Box) -> np.ndarray:
        group = self.groups[plan.group]
        stored = group.manifest.tables[table.state]
        extra = tuple(map(stored.dims.index, group.manifest.extra))
        return group.get(stored, name, slab).squeeze(extra)

    def record(self, plan: Plan, block: Block, variables: dict[str, np.ndarray]) -> None:
        """`variables` lie along the block, and are taken where their state is not UNASKED."""
        group, stored, box = self._place(plan, block.table, block.axes)
        extra = tuple(map(stored.dims.index, group.manifest.extra))
        widened = {name: np.expand_dims(values, extra) for name, values in variables.items()}
        self._unwritten[plan.group].append(Piece(stored, box, widened))
        table, tally = block.table, self.tallies[block.table.counts]
        state = variables[table.state]
        tally.settled = min(tally.settled + table.count(state != State.UNASKED), tally.asked)
        tally.unreachable += table.count(state == State.UNREACHABLE)

    def describe(self, plan: Plan, network: str, **about: Any) -> None:
        """Keep facts about one of a plan's networks, which must suit JSON."""
        manifest = self.groups[plan.group].manifest
        at = self._settings_of(plan, network)
        new = {"network": network} | ({"at": at} if at else {})
        manifest.networks[self.title(plan, network)] = new | self.about(plan, network) | about
        self._described = True

    def about(self, plan: Plan, network: str) -> dict[str, Any]:
        return self.groups[plan.group].manifest.networks.get(self.title(plan, network), {})

    def title(self, plan: Plan, network: str) -> str:
        settings = self._settings_of(plan, network).items()
        return ", ".join([network, *(f"{name} = {value}" for name, value in settings)])

    def _settings_of(self, plan: Plan, network: str) -> dict[str, Any]:
        identity = self.groups[plan.group].manifest.identities["network"][network]
        return {setting: plan.at[setting] for setting in identity.get("along", ())}

    def fail(self, failure: Failure) -> None:
        if failure.cause not in self._failures and len(self._failures) >= _MOST_CAUSES_LISTED:
            failure = failure._replace(cause="other causes")
        first = self._failures.get(failure.cause, failure._replace(results=0))
        self._failures[failure.cause] = first._replace(results=first.results + failure.results)

    def write_when_due(self) -> None:
        started = time.monotonic()
        if started >= self._due and self._unwritten:
            self.write()
            # Writing gets a fiftieth of the time, unless a kill would then cost over ten seconds.
            now = time.monotonic()
            self._due = now + min(max(50 * (now - started), 1), 10)

    def write(self) -> None:
        self.store.check_lock()
        for name, pieces in self._unwritten.items():
            self.groups[name].write(pieces)
        self._unwritten.clear()
        if self._described:
            self.store.commit()
            self._described = False
