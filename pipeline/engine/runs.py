"""One run of a study: lock the store, get a cluster, drive the jobs, and clean up."""

import signal
import threading
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from itertools import chain
from typing import Any

import cloudpickle

from spreadlab import cluster
from spreadlab.engine.admission import admit, check_recompute, make_room
from spreadlab.engine.audit import audit
from spreadlab.engine.bars import Bars
from spreadlab.engine.calls import Calls, as_arguments
from spreadlab.engine.descriptions import description_jobs, undescribed
from spreadlab.engine.driver import Driver, Source
from spreadlab.engine.executors import Executor, OnCluster, Serial
from spreadlab.engine.kind import Plan
from spreadlab.engine.ledger import Failure, Ledger, Tally
from spreadlab.engine.study import Study
from spreadlab.inputs.values import whole_number
from spreadlab.io.notes import note
from spreadlab.storage.results import Results, dataset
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
        check_recompute(study, self._recompute)
        self._own = {key: plan.chosen[key[0]][key[1]] for plan in study.plans for key in plan.own}
        if client != SERIAL:
            cluster.check(client)
            # Refuses a function that cannot travel.
            cloudpickle.dumps(self._own)
        # The store's own extra axes are no dimensions of what a study returns, if it can be helped.
        self._asked = {name: set(group.extra) for name, group in study.groups.items()}
        self.dashboard: str | None = None
        self.calls = Calls(None, ())
        self.stop = threading.Event()
        self.under_way = threading.Event()

    @property
    def progress(self) -> dict[str, Tally]:
        """For "cells", "matches" and so on: how many are `asked` for, and how many `settled`."""
        return dict(self.ledger.tallies)

    @property
    def failures(self) -> list[Failure]:
        return [Failure({}, cause, 0) for cause in self.study.missing] + self.ledger.failures

    def complete(self) -> Results:
        """Run in this thread, and return what the study asked for."""
        self.execute()
        return self.result()

    def execute(self) -> None:
        """Compute what the store lacks."""
        with _signals_raise(), Store.to_write(self._location) as store, ExitStack() as stack:
            # A cluster starts only for work, or to show that it can before results are dropped.
            executor = cache(lambda: self._executor(stack))
            self.calls = stack.enter_context(Calls.watching(store.path, self._own))
            admit(store, self.study, self._recompute, before_dropping=executor)
            audit(store, self.study, lambda plans, books: self._recheck(plans, books, executor()))
            if self.stop.is_set():
                raise KeyboardInterrupt
            make_room(store, self.study)
            self._ask(store)
            if self._has_work():
                self._drive(executor())
        for remark in dict.fromkeys(self._remarks()):
            note(remark)

    def partial(self) -> Results:
        """What the study asked for, as far as it has been written."""
        results = Results()
        for name, group in self.study.groups.items():
            ds = dataset(self.ledger.groups[name], group.axes)
            spare = [axis for axis in group.extra.keys() - self._asked[name] if ds.sizes[axis] == 1]
            results[name] = group.kind.finished(ds.squeeze(spare, drop=True))
        return results

    def result(self) -> Results:
        if self.failures:
            warnings.warn(self.failure_report(), FailedResultsWarning, stacklevel=4)
        return self.partial()

    def failure_report(self) -> str:
        lines = [
            f"  {cause}" + (f" ({results:,} results, first at {as_arguments(at)})" if at else "")
            for at, cause, results in self.failures
        ]
        if self._own:
            lines.append('For a traceback, run with client="serial" (--cluster serial).')
        return "\n".join(["Some results failed; the next run will try them again.", *lines])

    def _ask(self, store: Store) -> None:
        self.ledger = Ledger(store)
        for plan in self.study.plans:
            self.ledger.ask(plan)
        for group in self.ledger.groups.values():
            group.manifest.n_chunks = group.count_chunks()
        store.save_manifests()
        tallies = self.progress.items()
        found = [f"{t.found:,} of {t.asked:,} {what}" for what, t in tallies if t.found]
        if found:
            note(f"Reusing {', '.join(found)} from {store}.")

    def _has_work(self) -> bool:
        unsettled = any(tally.settled < tally.asked for tally in self.progress.values())
        return unsettled or bool(undescribed(self.study.plans, self.ledger))

    def _recheck(self, plans: Sequence[Plan], books: Ledger, executor: Executor) -> bool:
        sources = [plan.jobs(books, executor) for plan in plans]
        Driver(sources, executor, books, self.calls).run(self.stop, lambda: None)
        return not self.stop.is_set()

    def _drive(self, executor: Executor) -> None:
        ledger, groups = self.ledger, self.study.groups.values()
        # The sections run side by side, and the plans of each in turn.
        sources: list[Source] = [
            chain.from_iterable(plan.jobs(ledger, executor) for plan in plans)
            for group in groups
            for plans in group.plans
        ]
        sources.append(description_jobs(self.study.plans, ledger, executor))
        shown = {group.kind.tables[0].counts for group in groups if self._shown}
        with closing(Bars({what: t for what, t in self.progress.items() if what in shown})) as bars:
            self.under_way.set()
            Driver(sources, executor, ledger, self.calls).run(self.stop, bars.refresh)

    def _executor(self, stack: ExitStack) -> Executor:
        if self._where == SERIAL:
            return Serial(self._block_size)
        # Threads start at once, but share the GIL: that suits the kernels, and short studies only.
        processes = bool(self._own) or sum(plan.weight for plan in self.study.plans) > 1
        connection = stack.enter_context(
            cluster.connect(self._where, processes=processes, workers=self._workers, note=note)
        )
        self.dashboard = connection.dashboard
        if self._shown and self.dashboard:
            note(f"Dashboard: {self.dashboard}")
        return OnCluster(connection, self._block_size)

    def _remarks(self) -> Iterator[str]:
        for what, tally in self.progress.items():
            if tally.unreachable:
                yield f"{tally.unreachable:,} {what} could not reach their d_J, and do not count."
        for plan in self.study.plans:
            yield from plan.remarks(self.ledger)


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
