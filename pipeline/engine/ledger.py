"""The driver's books: results on their way to the store, progress, and failures."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spreadlab.storage.group import Box, Group, Piece
from spreadlab.storage.schema import SCHEMAS, Schema, State, Table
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
    where: str
    cause: str
    results: int = 1


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.groups = {name: Group(store, SCHEMAS[name]) for name in store.manifests}
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self._failures: dict[str, Failure] = {}
        self._unwritten: dict[str, list[Piece]] = defaultdict(list)
        self._described = False
        self._due = time.monotonic() + 1

    @property
    def failures(self) -> list[Failure]:
        """One for each cause, with the first place where it struck."""
        return list(self._failures.values())

    def ask(self, schema: Schema, table: Table, box: Box, wanted: np.ndarray | bool = True) -> None:
        asked, pending = self.groups[schema.name].ask(table, box, wanted)
        tally = self.tallies[table.counts]
        tally.asked += asked
        tally.settled += asked - pending
        tally.found += asked - pending

    def record(self, schema: Schema, piece: Piece) -> None:
        self._unwritten[schema.name].append(piece)
        state, tally = piece.variables[piece.table.state], self.tallies[piece.table.counts]
        tally.settled = min(tally.settled + piece.table.count(state != State.UNASKED), tally.asked)
        tally.unreachable += piece.table.count(state == State.UNREACHABLE)

    def describe(self, schema: Schema, network: str, about: dict[str, Any]) -> None:
        self.groups[schema.name].manifest.networks[network] = about
        self._described = True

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
        for name, pieces in self._unwritten.items():
            self.groups[name].write(pieces)
        self._unwritten.clear()
        if self._described:
            self.store.commit()
            self._described = False
