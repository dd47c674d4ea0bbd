"""The loop that keeps a bounded window of jobs running."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from threading import Event

from spreadlab.engine.calls import Call, Calls, Function
from spreadlab.engine.executors import Executor, Outcome
from spreadlab.engine.job import Job, cause_of
from spreadlab.engine.ledger import Ledger
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError

# A source yields None while it waits for the results of its earlier jobs.
Source = Iterator[Job | None]

# Enough to find a few bad cells; a grid that always crashes is not taken apart cell by cell.
_MOST_HALVINGS = 64
# A function is given up once it has crashed in this many places.
_MOST_CRASHES = 3
_CRASH = "its worker died in the {} {!r} (a crash, too little memory, or too short a wall time)"
_GIVEN_UP = "the {} {!r} was given up, since it keeps killing workers"


class Driver:
    def __init__(
        self, sources: Iterable[Source], executor: Executor, ledger: Ledger, calls: Calls
    ) -> None:
        self._sources = deque(sources)
        self._executor, self._ledger, self._calls = executor, ledger, calls
        self._again: deque[Job] = deque()
        self._suspects: deque[Job] = deque()
        self._halvings = 0
        self._died_in: set[str] = set()
        self._crashes: Counter[Function] = Counter()

    def run(self, stop: Event, show_progress: Callable[[], None]) -> None:
        """Until all is done or `stop` is set. Whatever has arrived is written, however it ends."""
        try:
            while not stop.is_set():
                self._submit(self._take(self._executor.room))
                if not self._executor.running:
                    if not self._suspects:
                        return
                    # A last try, alone: a crash takes down every job on the same worker.
                    self._submit([self._suspects.popleft()])
                for outcome in self._executor.collect():
                    self._settle(outcome)
                self._ledger.write_when_due()
                show_progress()
        finally:
            # The cluster may be someone else's.
            self._executor.withdraw()
            self._ledger.write()

    def _submit(self, jobs: list[Job], *, first: bool = False) -> None:
        for job in jobs:
            job.watch = self._calls.begin()
        if jobs:
            self._executor.submit(jobs, first=first)

    def _take(self, room: int) -> list[Job]:
        """What is left of failed jobs first, then from each source in turn."""
        jobs: list[Job] = []
        waiting = 0
        while len(jobs) < room and (self._again or waiting < len(self._sources)):
            if self._again:
                jobs += self._spared(self._again.popleft())
                continue
            source = self._sources.popleft()
            for job in source:
                self._sources.append(source)
                jobs += self._spared(job)
                waiting = 0 if job else waiting + 1
                break
        return jobs

    def _spared(self, job: Job | None) -> list[Job]:
        """The job without the functions that were given up."""
        for (axis, label), count in self._crashes.items():
            if job and count >= _MOST_CRASHES:
                job = job.without({axis: label}, _GIVEN_UP.format(axis, label))
        return [job] if job else []

    def _settle(self, outcome: Outcome) -> None:
        job, result, error = outcome
        call = self._calls.end(job.watch, failed=error is not None)
        if error is None:
            job.finish(result)
        elif isinstance(error, InputError):
            raise error
        elif call:
            self._crashed(job, call)
        elif self._halvings < _MOST_HALVINGS and (halves := job.halves()):
            self._halvings += 1
            self._again += halves
        elif not job.retried:
            job.retried = True
            self._suspects.append(job)
        else:
            job.give_up(cause_of(error))

    def _crashed(self, job: Job, call: Call) -> None:
        """A worker may die for other reasons, so a function is blamed only after a second try."""
        if call.function not in self._crashes:
            self._crashes[call.function] = 0
            note(f"A worker died in {call}. Trying it again.")
        if not self._crashes[call.function] and str(call) not in self._died_in:
            self._died_in.add(str(call))
            self._submit([job], first=True)
            return
        self._crashes[call.function] += 1
        rest = job.without(call.at, _CRASH.format(*call.function))
        if rest is job:
            job.give_up(_CRASH.format(*call.function))
        elif rest:
            self._again.append(rest)
        if self._crashes[call.function] == _MOST_CRASHES:
            note("Giving up on the {} {!r}, which keeps killing workers.".format(*call.function))
            for withdrawn in self._executor.withdraw():
                self._calls.end(withdrawn.watch, failed=False)
                self._again.append(withdrawn)
