"""The one place that imports dask-jobqueue.

As it loads, it makes Ctrl-C exit with status 0, and outside the main thread that attempt raises.
"""

import signal
from typing import Any

import dask
import distributed  # noqa: F401 (loaded first, so that the swap is brief)

_set_handler, signal.signal = signal.signal, lambda *_: None
try:
    from dask_jobqueue.slurm import SLURMCluster, SLURMJob
finally:
    signal.signal = _set_handler

__all__ = ["SLURMCluster", "SLURMJob", "configured"]


def configured(config_name: str, key: str) -> Any:
    """A value from jobqueue.yaml, or dask-jobqueue's default."""
    return dask.config.get(f"jobqueue.{config_name}.{key}", None)
