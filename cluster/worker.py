"""The worker that we start: in a thread, in a local process or in a SLURM job."""

from typing import Any

import dask
from distributed import Worker

from spreadlab.cluster.tuning import DASK_CONFIG, LOOPBACK


class PrivateWorker(Worker):
    """Its HTTP port is on loopback, and closing it does not wait for running tasks."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options |= {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
        with dask.config.set(DASK_CONFIG):
            super().__init__(*arguments, **options)

    async def close(self, *arguments: Any, **options: Any) -> Any:
        options["executor_wait"] = False
        return await super().close(*arguments, **options)
