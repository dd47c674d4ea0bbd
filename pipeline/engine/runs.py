"""One run of a study: lock the store, get a cluster, drive the jobs, and clean up."""

import signal
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import Any

import cloudpickle

from spreadlab import cluster
from spreadlab.engine.bars import Bars
from spreadlab.engine.costs import deserves_processes
from spreadlab.engine.descriptions import description_jobs, undescribed
from spreadlab.engine.driver import Driver, Source
from spreadlab.engine.executors import Executor, OnCluster, Serial
from spreadlab.engine.ledger import Failure, Ledger, Tally
from spreadlab.engine.study import Study
from spreadlab.inputs.values import whole_number
from spreadlab.io.notes import note
from spreadlab.kinds.competition import jobs as competition
from spreadlab.kinds.localization import jobs as localization
from spreadlab.storage.admission import admit, check_recompute
from spreadlab.storage.results import Results, load
from spreadlab.storage.store import Location, Store

SERIAL = "serial"


class FailedResultsWarning(UserWarning):
    """Some results could not be computed. They are marked failed, and the next run retries them."""


class Run:
    """Making one checks its arguments, and touches nothing."""

    def __init__(
        self,
        study: Study,
        store: Location | None = None,
        client: Any = None,
        workers: int | None = None,
        block_size: int | None = None,
        recompute: Collection[str] = (),
        progress: bool = True,
    ) -> None:
        self.study, self._location, self._where, self._shown = study, store, client, progress
        self._workers = None if workers is None else whole_number("workers", workers, 1)
        self._block_size = None if block_size is None else whole_number("block_size", block_size, 1)
        self._recompute = [recompute] if isinstance(recompute, str) else list(recompute)
        check_recompute(study.parts, self._recompute)
        if client != SERIAL:
            cluster.check(client)
            # Refuses a function that cannot travel.
            cloudpickle.dumps(study.own_choices)
        self.dashboard: str | None = None
        self.stop = threading.Event()
        self.under_way = threading.Event()

    @property
    def progress(self) -> dict[str, Tally]:
        """For "cells", "matches" and so on: how many are `asked` for, and how many `settled`."""
        return dict(self.ledger.tallies)

    @property
    def failures(self) -> list[Failure]:
        return self.ledger.failures

    def complete(self) -> Results:
        """Run in this thread, and return what the study asked for."""
        self.execute()
        return self.result()

    def execute(self) -> None:
        """Compute what the store lacks."""
        with _signals_raise(), Store.to_write(self._location) as store, ExitStack() as stack:
            # A cluster starts only for work, or to show that it can before results are dropped.
            executor = cache(lambda: self._executor(stack))
            admit(store, self.study.parts, self._recompute, before_dropping=executor)
            self.ledger = Ledger(store)
            for grid in self.study.grids:
                localization.ask(grid, self.ledger)
            for contest in self.study.contests:
                competition.ask(contest, self.ledger)
            if self._has_work():
                self._drive(executor())
        for what, tally in self.progress.items():
            if tally.unreachable:
                note(f"{tally.unreachable:,} {what} could not reach their d_J, and do not count.")

    def partial(self) -> Results:
        """What the study asked for, as far as it has been written."""
        return load(self.ledger.store, self.study.axes)

    def result(self) -> Results:
        if self.failures:
            warnings.warn(self.failure_report(), FailedResultsWarning, stacklevel=4)
        return self.partial()

    def failure_report(self) -> str:
        lines = [
            f"  {cause} ({results:,} results, first at {where})"
            for where, cause, results in self.failures
        ]
        return "\n".join(["Some results failed; the next run will try them again.", *lines])

    def _has_work(self) -> bool:
        unsettled = any(tally.settled < tally.asked for tally in self.progress.values())
        return unsettled or any(undescribed(part, self.ledger) for part in self.study.parts)

    def _drive(self, executor: Executor) -> None:
        for contest in self.study.contests if self._shown else ():
            competition.note_twins(contest)
        with closing(Bars(self.ledger.tallies, shown=self._shown)) as bars:
            self.under_way.set()
            Driver(self._sources(executor), executor, self.ledger).run(self.stop, bars.refresh)

    def _executor(self, stack: ExitStack) -> Executor:
        if self._where == SERIAL:
            return Serial()
        processes = deserves_processes(self.study)
        connection = stack.enter_context(
            cluster.connect(self._where, processes=processes, workers=self._workers, note=note)
        )
        self.dashboard = connection.dashboard
        if self._shown and self.dashboard:
            note(f"Dashboard: {self.dashboard}")
        return OnCluster(connection)

    def _sources(self, executor: Executor) -> list[Source]:
        study, ledger = self.study, self.ledger
        return [
            *(competition.jobs(contest, ledger, executor) for contest in study.contests),
            *(localization.jobs(grid, ledger, executor, self._block_size) for grid in study.grids),
            description_jobs(study.parts, ledger, executor),
        ]


@contextmanager
def _signals_raise() -> Iterator[None]:
    """SIGTERM and SIGHUP would end the process on the spot, with jobs queued and keys on disk."""

    def leave(number: int, _: Any) -> None:
        raise SystemExit(128 + number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    taken = [n for n in numbers if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
