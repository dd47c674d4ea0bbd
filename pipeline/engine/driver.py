"""The loop that keeps a bounded window of jobs running."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from threading import Event

from spreadlab.engine.executors import Executor, Outcome
from spreadlab.engine.job import Job, cause_of
from spreadlab.engine.ledger import Ledger
from spreadlab.tasks.errors import InputError

# A source yields None while it waits for the results of its earlier jobs.
Source = Iterator[Job | None]

# Enough to find a few bad cells; a grid that always crashes is not taken apart cell by cell.
_MOST_HALVINGS = 64


class Driver:
    def __init__(self, sources: Iterable[Source], executor: Executor, ledger: Ledger) -> None:
        self._sources = deque(sources)
        self._executor, self._ledger = executor, ledger
        self._halves: deque[Job] = deque()
        self._suspects: deque[Job] = deque()
        self._halvings = 0

    def run(self, stop: Event, show_progress: Callable[[], None]) -> None:
        """Until all is done or `stop` is set. Whatever has arrived is written, however it ends."""
        try:
            while not stop.is_set():
                if jobs := self._take(self._executor.room):
                    self._executor.submit(jobs)
                if not self._executor.running:
                    if not self._suspects:
                        return
                    # A last try, alone: a crash takes down every job on the same worker.
                    self._executor.submit([self._suspects.popleft()])
                for outcome in self._executor.collect():
                    self._settle(outcome)
                self._ledger.write_when_due()
                show_progress()
        finally:
            self._executor.close()
            self._ledger.write()

    def _take(self, room: int) -> list[Job]:
        """Halves of failed jobs first, then from each source in turn, so that all run at once."""
        jobs: list[Job] = []
        waiting = 0
        while len(jobs) < room and (self._halves or waiting < len(self._sources)):
            if self._halves:
                jobs.append(self._halves.popleft())
                continue
            source = self._sources.popleft()
            for job in source:
                self._sources.append(source)
                if job is None:
                    waiting += 1
                else:
                    jobs.append(job)
                    waiting = 0
                break
        return jobs

    def _settle(self, outcome: Outcome) -> None:
        job, result, error = outcome
        if error is None:
            job.finish(result)
        elif isinstance(error, InputError):
            raise error
        elif self._halvings < _MOST_HALVINGS and (halves := job.halves()):
            self._halvings += 1
            self._halves += halves
        elif not job.retried:
            job.retried = True
            self._suspects.append(job)
        else:
            job.give_up(cause_of(error))
