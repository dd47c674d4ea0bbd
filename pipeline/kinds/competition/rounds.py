"""The jobs of one repeat on one graph under one protocol: matches, overlaps and SIR runs."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar

import dask.bag
import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.audit import CHECKSUM, checksum
from spreadlab.engine.blocks import Block
from spreadlab.engine.job import Job, SameVersion, literal, step
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.kinds.competition import field
from spreadlab.kinds.competition.kept_picks import note_challengers_picks
from spreadlab.kinds.competition.lineup import Lineup
from spreadlab.kinds.competition.tables import EPIDEMICS, MATCHES, OVERLAPS
from spreadlab.storage.schema import Axes, State, Table
from spreadlab.tasks.influence.competition.tolerance import LANES

# The positions of a pair of rankings, or of one.
Entry = list[int]


class Round(Job):
    """`axes` hold one protocol, network and trial. Making one enters its rankings in the lineup."""

    table: ClassVar[Table]

    def __init__(self, lineup: Lineup, ledger: Ledger, axes: Axes, entries: list[Entry]) -> None:
        self._lineup, self._ledger, self._axes, self._entries = lineup, ledger, axes, entries
        self._labels = [[axes["ranking"][each] for each in entry] for entry in entries]
        self._names = [tuple(map(lineup.contest.names.get, labels)) for labels in self._labels]
        self._needs = [lineup.enter(each, match=self.table is MATCHES) for each in self._labels]

    @staticmethod
    @abstractmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        """Which entries to compute, from the state of one round."""

    @abstractmethod
    def _columns(self, entry: Entry, values: Any) -> list[tuple[Any, list[Any]]]:
        """Where an entry's values go in one round's arrays, and a value for each variable."""

    def playable(self) -> Iterator[Job]:
        """Settle the entries that lack their map or a ranking, and give the job for the rest."""
        by_lack = defaultdict(list)
        for entry, names in zip(self._entries, self._needs, strict=True):
            by_lack[self._lineup.lacking(names)].append(entry)
        for lack, entries in by_lack.items():
            part = type(self)(self._lineup, self._ledger, self._axes, entries)
            if lack is None:
                yield part
            elif lack.failure:
                part.give_up(lack.failure)
            else:
                part._record(State.UNREACHABLE)

    def finish(self, result: np.ndarray) -> None:
        self._record(State.DONE, result)

    def give_up(self, cause: str) -> None:
        self._record(State.FAILED)
        at = {axis: self._axes[axis][0] for axis in (*self.table.outer, self.table.trial)}
        at |= dict(zip(("ranking", "opponent"), self._labels[0], strict=False))
        self._ledger.fail(Failure(at, cause, len(self._entries)))

    def _record(self, state: State, rows: np.ndarray | None = None) -> None:
        contest, block = self._lineup.contest, Block.whole(self.table, self._axes)
        variables = self.table.blank(block.wanted.shape)
        one_round = {name: array[0, 0, ..., 0] for name, array in variables.items()}
        rows = np.full((len(self._entries), 1), np.nan) if rows is None else rows
        for entry, row in zip(self._entries, rows, strict=True):
            for place, values in self._columns(entry, row):
                one_round[self.table.state][place] = state
                for name, value in zip(self.table.variables, values, strict=False):
                    one_round[name][place] = value
        variables[self.table.state] *= contest.wanted(self.table)
        for position, label in enumerate(self._axes["ranking"]):
            scores = self._lineup.scores.get(contest.names[label])
            if CHECKSUM in one_round and ("ranking", label) in contest.own and scores is not None:
                one_round[CHECKSUM][position] = checksum(scores)
        self._ledger.record(contest, block, variables)


class Matches(Round):
    """A bag, in partitions of as many matches as the kernel plays at once."""

    table = MATCHES

    @staticmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        return pending[:, :, 0] | pending[:, :, 1].T

    def task(self) -> Delayed:
        bag = dask.bag.from_sequence(self._names, partition_size=LANES)
        played = bag.map_partitions(SameVersion(field.compete), self._lineup.field_task())
        return step(field.tally, *played.to_delayed(optimize_graph=False))

    def finish(self, result: np.ndarray) -> None:
        note_challengers_picks(self._lineup, self._ledger, self._axes)
        super().finish(result)

    def _columns(self, entry: Entry, values: Any) -> list[tuple[Any, list[Any]]]:
        first, second = entry
        return [((first, second, 0), list(values)), ((second, first, 1), list(100 - values))]


class Overlaps(Round):
    table = OVERLAPS

    @staticmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        return np.triu((pending | pending.swapaxes(0, 1)).any(axis=-1))

    def task(self) -> Delayed:
        pairs, tops = literal(self._names), self._axes["top"]
        return step(field.overlap, self._lineup.field_task(), pairs, tops)

    def _columns(self, entry: Entry, values: Any) -> list[tuple[Any, list[Any]]]:
        return [(tuple(entry), [values]), (tuple(entry[::-1]), [values])]


class Epidemics(Round):
    table = EPIDEMICS

    @staticmethod
    def pending_entries(pending: np.ndarray) -> np.ndarray:
        return pending

    def task(self) -> Delayed:
        return step(field.epidemics, self._lineup.field_task(), [name for (name,) in self._names])

    def _columns(self, entry: Entry, values: Any) -> list[tuple[Any, list[Any]]]:
        return [(tuple(entry), list(values))]
