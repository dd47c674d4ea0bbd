"""The jobs of one repeat on one graph under one protocol: matches, overlaps and SIR runs."""

from abc import abstractmethod
from typing import Any, ClassVar

import dask.bag
import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.audit import CHECKSUM, checksum
from spreadlab.engine.blocks import Block
from spreadlab.engine.job import Job, SameVersion, literal, step
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.kinds.competition import matches
from spreadlab.kinds.competition.ranked_graph import Arena
from spreadlab.kinds.competition.tables import EPIDEMICS, MATCHES, OVERLAPS
from spreadlab.storage.schema import Axes, State, Table
from spreadlab.tasks.influence.competition.tolerance import LANES


class Round(Job):
    """`axes` hold one protocol, network and trial; `entries` are tuples of ranking positions."""

    table: ClassVar[Table]

    def __init__(
        self, arena: Arena, ledger: Ledger, axes: Axes, entries: list[tuple[int, ...]]
    ) -> None:
        self.arena, self._ledger, self._axes, self._entries = arena, ledger, axes, entries
        self.protocol = arena.contest.protocols[axes["protocol"][0]]
        self._trial = axes[self.table.dims[-1]][0]

    @staticmethod
    @abstractmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        """Which entries to compute, from the state of one round."""

    @abstractmethod
    def _columns(self, entry: tuple[int, ...], values: Any) -> list[tuple[Any, list[Any]]]:
        """Where an entry's values go in one round's arrays, and a value for each variable."""

    @property
    def labels(self) -> list[tuple[str, ...]]:
        return [tuple(self._axes["ranking"][each] for each in entry) for entry in self._entries]

    @property
    def _names(self) -> list[tuple[str, ...]]:
        return [tuple(map(self.arena.name_of, labels)) for labels in self.labels]

    def without_failed_rankings(self) -> list[Job]:
        """Give up the entries that lack a ranking. Returns the job for the rest, if any."""
        by_cause: dict[str | None, list[tuple[int, ...]]] = {}
        for entry, names in zip(self._entries, self._names, strict=True):
            cause = next((self.arena.failed[n] for n in names if n in self.arena.failed), None)
            by_cause.setdefault(cause, []).append(entry)
        for cause, entries in by_cause.items():
            if cause is not None:
                self._with(entries).give_up(cause)
        return [self._with(by_cause[None])] if None in by_cause else []

    def _with(self, entries: list[tuple[int, ...]]) -> "Round":
        return type(self)(self.arena, self._ledger, self._axes, entries)

    def finish(self, result: np.ndarray) -> None:
        self._record(result, State.DONE)

    def give_up(self, cause: str) -> None:
        self._record(np.full((len(self._entries), 2), np.nan), State.FAILED)
        at = {axis: self._axes[axis][0] for axis in (*self.table.outer, self.table.trial)}
        at |= dict(zip(("ranking", "opponent"), self.labels[0], strict=False))
        self._ledger.fail(Failure(at, cause, len(self._entries)))

    def _record(self, rows: np.ndarray, state: State) -> None:
        block = Block.whole(self.table, self._axes)
        variables = self.table.blank(block.wanted.shape)
        one_round = {name: array[0, 0, ..., 0] for name, array in variables.items()}
        for entry, row in zip(self._entries, rows, strict=True):
            for place, values in self._columns(entry, row):
                one_round[self.table.state][place] = state
                if state == State.DONE:
                    for name, value in zip(self.table.variables, values, strict=False):
                        one_round[name][place] = value
        for position, label in enumerate(self._axes["ranking"]):
            own = ("ranking", label) in self.arena.contest.own
            if own and CHECKSUM in one_round and self.arena.name_of(label) in self.arena.scores:
                scores = self.arena.scores[self.arena.name_of(label)]
                one_round[CHECKSUM][position] = checksum(scores)
        self._ledger.record(self.arena.contest, block, variables)


class Matches(Round):
    """A bag, in partitions of as many matches as the kernel plays at once."""

    table = MATCHES

    @staticmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        return pending[:, :, 0] | pending[:, :, 1].T

    def task(self) -> Delayed:
        bag = dask.bag.from_sequence(self._names, partition_size=LANES)
        # A fresh literal in each task keeps a retry from being answered with the old failure.
        setting = self.arena.shared_field, literal(self.protocol), self._trial
        played = bag.map_partitions(SameVersion(matches.compete), *setting)
        return step(matches.tally, *played.to_delayed(optimize_graph=False))

    def _columns(self, entry: tuple[int, ...], values: Any) -> list[tuple[Any, list[Any]]]:
        first, second = entry
        return [((first, second, 0), list(values)), ((second, first, 1), list(100 - values))]


class Overlaps(Round):
    table = OVERLAPS

    @staticmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        return np.triu((pending | pending.swapaxes(0, 1)).any(axis=-1))

    def task(self) -> Delayed:
        setting = self.arena.shared_field, literal(self.protocol), self._trial
        return step(matches.overlap, *setting, literal(self._names), self._axes["top"])

    def _columns(self, entry: tuple[int, ...], values: Any) -> list[tuple[Any, list[Any]]]:
        return [(entry, [values]), (entry[::-1], [values])]


class Epidemics(Round):
    table = EPIDEMICS

    @staticmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        return pending

    def task(self) -> Delayed:
        setting = self.arena.shared_field, literal(self.protocol), self._trial
        return step(matches.sir, *setting, [name for (name,) in self._names])

    def _columns(self, entry: tuple[int, ...], values: Any) -> list[tuple[Any, list[Any]]]:
        return [(entry, list(values))]
