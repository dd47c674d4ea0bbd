"""The scheduler and the workers that we start: all that we use of Dask beyond its public interface.

Dask has no setting or plugin for these changes. tests/test_private_interfaces.py checks that the
methods overridden here still exist.
"""

import asyncio
import signal
import socket
import warnings
from contextlib import suppress
from functools import partial
from typing import Any

import dask
from distributed import Scheduler, Status, Worker
from distributed.comm import connect
from distributed.metrics import time
from distributed.utils import format_dashboard_link
from distributed.worker_state_machine import GatherDepNetworkFailureEvent
from tornado.web import Application

from spreadlab.cluster.health import Health, unreachable
from spreadlab.cluster.tuning import DASK_CONFIG, LOOPBACK

_USUAL_PORT = 8787
_SECONDS_TO_REACH = 20
_CALL_FAILED = "spreadlab-call-failed"


class PrivateScheduler(Scheduler):
    """Its dashboard, which TLS does not cover, is on loopback: at the port asked for, or any."""

    def __init__(self, *, scratch: str, **options: Any) -> None:
        options["dashboard"] = False
        with dask.config.set(DASK_CONFIG, temporary_directory=scratch):
            super().__init__(**options)
        self.http_application.add_application(_DashboardOnDemand(self))
        self.health = Health()

    async def add_worker(self, comm: Any, **worker: Any) -> None:
        """Turns away a worker whose results could not be fetched, which Dask would wait for."""
        address = worker["address"]
        try:
            await (await connect(address, _SECONDS_TO_REACH, **self.connection_args)).close()
        except OSError:
            self.health.worker_unreachable(address)
            await comm.write({"status": "error", "message": unreachable(address), "time": time()})
            return
        self.health.worker_joined(worker["name"], present=len(self.workers) + 1)
        await super().add_worker(comm, **worker)

    def log_event(self, topic: Any, msg: Any) -> None:
        if topic == "worker-restart-memory":
            self.health.worker_out_of_memory()
        if topic == _CALL_FAILED:
            peer = self.workers.get(msg["peer"])
            # One whose task holds the GIL answers nobody, and will again.
            if peer and time() - peer.last_seen < _SECONDS_TO_REACH:
                self.health.call_failed(msg["worker"], peer.address)
        removed = topic == "all" and msg.get("action") == "remove-worker"
        if removed and (msg["expected"] or not msg["processing-tasks"]):
            self.health.worker_lost_without_blame()
        super().log_event(topic, msg)

    async def gather(self, *arguments: Any, **options: Any) -> Any:
        answer = await super().gather(*arguments, **options)
        if answer["status"] == "OK":
            self.health.result_delivered()
        return answer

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
        from distributed.dashboard.scheduler import connect as add_dashboard

        if self._unvisited:
            scheduler = self._unvisited.pop()
            # Bokeh drops an update for the browser when we close with the page still open.
            warnings.filterwarnings("ignore", "coroutine 'WSHandler.send_message' was never")
            add_dashboard(scheduler.http_application, scheduler.http_server, scheduler)


class PrivateWorker(Worker):
    """Its HTTP port is on loopback, and closing it does not wait for running tasks."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options |= {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
        with dask.config.set(DASK_CONFIG):
            super().__init__(*arguments, **options)

    async def gather_dep(self, worker: str, *arguments: Any, **options: Any) -> Any:
        outcome = await super().gather_dep(worker, *arguments, **options)
        if isinstance(outcome, GatherDepNetworkFailureEvent):
            self.log_event(_CALL_FAILED, {"peer": worker})
        return outcome

    async def close(self, *arguments: Any, **options: Any) -> Any:
        options["executor_wait"] = False
        return await super().close(*arguments, **options)


class JobWorker(PrivateWorker):
    """Takes its leave when its job expires or is cancelled.

    Dask blames a lost worker on its tasks, and fails a task after a few such losses. A task handed
    from one process of a dying job to the next would collect them within a moment.
    """

    async def start_unsafe(self) -> "JobWorker":
        await super().start_unsafe()
        self._joined_at = time()
        # The nanny gets the same signal, and no longer answers.
        leave = partial(self.loop.add_callback, self.close, nanny=False, reason="job-ends")
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, leave)
        return self

    async def close(self, *arguments: Any, **options: Any) -> Any:
        if self.status == Status.running and not self._outlasted_by_a_task():
            with suppress(OSError):
                async with asyncio.timeout(2):
                    await self.scheduler.unregister(
                        address=self.address, expected=True, close=False, stimulus_id="job-ends"
                    )
        return await super().close(*arguments, **options)

    def _outlasted_by_a_task(self) -> bool:
        """A task too long for any job must keep the blame, or it would be retried for ever."""
        midlife = (self._joined_at + time()) / 2
        return any(task.start_time and task.start_time < midlife for task in self.state.executing)
