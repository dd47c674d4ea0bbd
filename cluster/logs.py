"""Keeping Dask's logs off the user's screen."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_DASK_LOGGERS = ("distributed", "distributed.client", "distributed.gc", "tornado.application")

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
