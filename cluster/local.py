"""A cluster on this machine, which listens on loopback only and admits only its own keys."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spreadlab.cluster.connection import ClusterError, Connection
from spreadlab.cluster.health import Health
from spreadlab.cluster.logs import quiet_logs
from spreadlab.cluster.open_files import make_room_for
from spreadlab.cluster.tuning import LOOPBACK, WORKER_ENVIRONMENT
from spreadlab.cluster.uninterrupted import uninterrupted

_MOST_FAILED_STARTS = 3
_WORKER = "-P", "-u", "-m", "spreadlab.cluster.local_worker"
_WATCHDOG = "-I", "-S", str(Path(__file__).with_name("local_watchdog.py"))


def allowed_cores() -> int:
    """Within this process's CPU affinity and its cgroup's quota."""
    from dask.system import cpu_count

    return cpu_count()


@contextmanager
def local_cluster(cores: int, *, processes: bool) -> Iterator[Connection]:
    """A thread of this process for each core, or a process for each."""
    make_room_for(cores if processes else 1)
    with (
        TemporaryDirectory(prefix="spreadlab-") as scratch,
        # Started first, they import Dask while this process does.
        closing(_WorkerProcesses(cores if processes else 0)) as pool,
        uninterrupted(_scheduler(scratch, threads=0 if processes else cores)) as (client, options),
        # Ended first too, or they would take their time over the scheduler's leaving.
        closing(pool),
    ):
        scheduler = client.cluster.scheduler
        pool.join(scheduler.address, options | {"nthreads": 1}, scheduler.health)
        yield Connection(client, scheduler.dashboard_link, pool.tend)


@contextmanager
def _scheduler(scratch: str, threads: int) -> Iterator[tuple[Any, dict[str, Any]]]:
    """A Client of a new scheduler with a worker of `threads`, and the options for more workers."""
    from distributed import Client, SpecCluster

    from spreadlab.cluster.dask_internals import PrivateScheduler, PrivateWorker
    from spreadlab.cluster.keys import new_certificate_and_key, security_from

    security = security_from(*new_certificate_and_key())
    private = {"host": LOOPBACK, "protocol": "tls", "security": security}
    options = private | {"local_directory": scratch, "memory_limit": 0}
    worker = {"cls": PrivateWorker, "options": options | {"nthreads": threads}}
    with (
        quiet_logs(),
        SpecCluster(
            scheduler={"cls": PrivateScheduler, "options": private | {"scratch": scratch}},
            workers={"threads": worker} if threads else {},
            security=security,
            shutdown_on_close=False,
        ) as cluster,
        Client(cluster, set_as_default=False, direct_to_workers=False) as client,
    ):
        yield client, options


class _WorkerProcesses:
    """Plain subprocesses, since those of `multiprocessing` would run the user's script again."""

    def __init__(self, count: int) -> None:
        self._processes = [_spawn(*_WORKER) for _ in range(count)]
        self._watchdog = _spawn(*_WATCHDOG) if count else None
        self._failed_starts = [0] * count

    def join(self, address: str, options: dict[str, Any], health: Health) -> None:
        """Send them to a scheduler, and wait until they have all joined it."""
        self._address, self._options, self._health = address, options, health
        for process in self._processes:
            self._instruct(process)
        while not all(process.pid in health.joined for process in self._processes):
            self.tend()
            time.sleep(0.02)

    def tend(self) -> None:
        """Replace those that have died."""
        self._health.check()
        for place, process in enumerate(self._processes):
            if process.poll() is None:
                continue
            _end(process)
            failed = process.pid not in self._health.joined
            self._failed_starts[place] = self._failed_starts[place] + 1 if failed else 0
            if self._failed_starts[place] == _MOST_FAILED_STARTS:
                raise ClusterError("worker processes end as they start; their errors are above")
            self._processes[place] = _spawn(*_WORKER)
            self._instruct(self._processes[place])

    def close(self) -> None:
        for process in filter(None, [*self._processes, self._watchdog]):
            _end(process)

    def _instruct(self, process: subprocess.Popen[bytes]) -> None:
        assert self._watchdog
        _send(self._watchdog, f"{' '.join(str(each.pid) for each in self._processes)}\n".encode())
        _send(process, pickle.dumps((self._address, self._options | {"name": process.pid})))


def _spawn(*arguments: str) -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)  # noqa: PTH100
    return subprocess.Popen(
        [sys.executable, *arguments],
        env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": search_path},
        stdin=subprocess.PIPE,
        bufsize=0,
        # Ctrl-C in a terminal is for the driver alone. The second line says so on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _send(process: subprocess.Popen[bytes], message: bytes) -> None:
    assert process.stdin
    # The pipe of a process that has died gives EPIPE, or EINVAL on Windows.
    with suppress(OSError):
        process.stdin.write(message)


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
