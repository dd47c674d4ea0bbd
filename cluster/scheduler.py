"""The scheduler that we start in the driver's process, for local and SLURM workers alike."""

import logging
import socket
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dask
from distributed import Scheduler
from distributed.utils import format_dashboard_link
from tornado.web import Application

from spreadlab.cluster.tuning import DASK_CONFIG, LOOPBACK

_USUAL_PORT = 8787
_DASK_LOGGERS = ("distributed", "distributed.client", "distributed.gc", "tornado.application")


class PrivateScheduler(Scheduler):
    """Its dashboard, which TLS does not cover, is on loopback: at the port asked for, or any."""

    def __init__(self, *, scratch: str, **options: Any) -> None:
        options["dashboard"] = False
        with dask.config.set(DASK_CONFIG, temporary_directory=scratch):
            super().__init__(**options)
        self.http_application.add_application(_DashboardOnDemand(self))
        self.joined: set[Any] = set()  # the name of every worker so far, present or gone

    async def add_worker(self, comm: Any, **worker: Any) -> None:
        self.joined.add(worker["name"])
        await super().add_worker(comm, **worker)

    def start_http_server(
        self, routes: Any, dashboard_address: Any, *rest: Any, **named: Any
    ) -> None:
        port = int(str(dashboard_address or _USUAL_PORT).rpartition(":")[2])
        # Dask would move to a free port too, but it warns and leaks a socket.
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError:
            port = 0
        super().start_http_server(routes, f"{LOOPBACK}:{port}", *rest, **named)

    @property
    def dashboard_link(self) -> str:
        """Dask's template for it is how JupyterHub and the like route to a port."""
        return format_dashboard_link(LOOPBACK, self.http_server.port)


class _DashboardOnDemand(Application):
    """Loads Bokeh at the first visit, since that takes longer than starting the cluster."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._unvisited = [scheduler]

    def find_handler(self, request: Any, **options: Any) -> Any:
        """Finds none, so the request passes on to the dashboard, which is added after this."""
        from distributed.dashboard.scheduler import connect

        if self._unvisited:
            scheduler = self._unvisited.pop()
            # Bokeh drops an update for the browser when we close with the page still open.
            warnings.filterwarnings("ignore", "coroutine 'WSHandler.send_message' was never")
            connect(scheduler.http_application, scheduler.http_server, scheduler)


_quiet_runs: list[list[int]] = []
_quiet_lock = threading.Lock()


@contextmanager
def quiet_logs() -> Iterator[None]:
    """The driver reports failed tasks and lost workers itself. Runs may end in any order."""
    loggers = [logging.getLogger(name) for name in _DASK_LOGGERS]
    with _quiet_lock:
        _quiet_runs.append([logger.level for logger in loggers])
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        with _quiet_lock:
            for logger, level in zip(loggers, _quiet_runs.pop(), strict=True):
                logger.setLevel(level)
