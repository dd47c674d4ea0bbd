"""The worker in a SLURM job."""

import asyncio
import signal
from contextlib import suppress
from functools import partial
from typing import Any

from distributed.core import Status
from distributed.metrics import time

from spreadlab.cluster.worker import PrivateWorker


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
