"""Where jobs run: on a Dask cluster, or one at a time in the caller's thread."""

import asyncio
import concurrent.futures
import pickle
import time
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import cloudpickle
import dask

from spreadlab.cluster import ClusterError, Connection
from spreadlab.engine.job import Job, literal, new_family

# Enough that a worker never waits for the driver, and few enough to bound the driver's memory.
_JOBS_A_THREAD = 3


class Outcome(NamedTuple):
    job: Job
    result: Any = None
    error: BaseException | None = None


class Serial:
    """For a debugger: exceptions rise to the caller with their frames."""

    threads = 1
    raises = True

    def __init__(self, block_size: int | None = None) -> None:
        self.block_size = block_size
        self._waiting: list[Job] = []

    @property
    def running(self) -> int:
        return len(self._waiting)

    @property
    def room(self) -> int:
        return 1 - self.running

    def share(self, value: Any) -> Any:
        return literal(value)

    def submit(self, jobs: list[Job], *, first: bool = False) -> None:
        self._waiting += jobs

    def collect(self) -> list[Outcome]:
        job = self._waiting.pop(0)
        return [Outcome(job, job.task().compute(scheduler="synchronous"))]

    def withdraw(self) -> list[Job]:
        jobs, self._waiting = self._waiting, []
        return jobs


class OnCluster:
    """Never waits for one result, which a dead worker could withhold until it is replaced."""

    raises = False

    def __init__(self, connection: Connection, block_size: int | None = None) -> None:
        self.block_size = block_size
        self._connection = connection
        self._client: Any = connection.client
        self._running: dict[concurrent.futures.Future[Any], tuple[Job, Any]] = {}
        self._arrived: SimpleQueue[concurrent.futures.Future[Any]] = SimpleQueue()
        self._submissions = 0
        self._tend()

    @property
    def running(self) -> int:
        return len(self._running)

    @property
    def room(self) -> int:
        return _JOBS_A_THREAD * self.threads - self.running

    def share(self, value: Any) -> Any:
        """Send a value once. Unlike scattered data, a task's result outlives its worker."""
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            key = f"share-{new_family()}"
            return self._client.submit(pickle.loads, cloudpickle.dumps(value), key=key)

    def submit(self, jobs: list[Job], *, first: bool = False) -> None:
        # Earlier jobs go first, so that a worker ends one chain before it starts many.
        self._submissions += 1
        tasks = [job.task() for job in jobs]
        priority = 0 if first else -self._submissions
        futures = self._client.compute(tasks, optimize_graph=False, priority=priority)
        for job, future in zip(jobs, futures, strict=True):
            fetch = asyncio.run_coroutine_threadsafe(
                _result(future), self._client.loop.asyncio_loop
            )
            self._running[fetch] = job, future
            fetch.add_done_callback(self._arrived.put)

    def collect(self) -> list[Outcome]:
        """What has finished, waiting a moment for the first."""
        if time.monotonic() - self._tended > 1:
            self._tend()
        try:
            arrived = [self._arrived.get(timeout=0.2)]
        except Empty:
            return []
        while not self._arrived.empty():
            arrived.append(self._arrived.get())
        self._check_connected()
        ours = [fetch for fetch in arrived if fetch in self._running]
        return [Outcome(self._running.pop(fetch)[0], *fetch.result()) for fetch in ours]

    def withdraw(self) -> list[Job]:
        """Take back all that is running."""
        running, self._running = self._running, {}
        for fetch, (_, future) in running.items():
            fetch.cancel()
            future.release()
        return [job for job, _ in running.values()]

    def _tend(self) -> None:
        self._check_connected()
        self._connection.tend()
        self.threads = max(sum(self._client.nthreads().values()), 1)
        self._tended = time.monotonic()

    def _check_connected(self) -> None:
        if self._client.status != "running":
            raise ClusterError("the connection to the scheduler was lost")


async def _result(future: Any) -> tuple[Any, BaseException | None]:
    try:
        return await future, None
    except (Exception, SystemExit) as error:
        return None, error


Executor = Serial | OnCluster
