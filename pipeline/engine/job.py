"""The unit of work that every kind of study hands to the driver."""

import socket
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from dask.delayed import Delayed, delayed

from spreadlab.engine.calls import Watch
from spreadlab.tasks import versions
from spreadlab.tasks.errors import InputError


class Job(ABC):
    """Lives in the driver. Only its `task` goes to the cluster.

    A task that calls a user's function takes `watch` along, which the driver sets for each try.
    """

    retried = False
    watch = Watch()

    @abstractmethod
    def task(self) -> Delayed:
        """A graph with new keys each time, so that a retry is not answered from memory."""

    @abstractmethod
    def finish(self, result: Any) -> None: ...

    @abstractmethod
    def give_up(self, cause: str) -> None: ...

    def halves(self) -> list["Job"]:
        """Smaller jobs for the same work, to find out which part of it fails."""
        return []

    def without(self, labels: Mapping[str, Any], cause: str) -> "Job | None":
        """Give up the results that have these labels, and return the job for the rest, if any."""
        return self


class SameVersion:
    """A function that refuses to run on a worker whose spreadlab gives other results."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.versions = function, dict(versions.RESULTS_VERSIONS)
        self.__name__ = function.__name__

    def __call__(self, *arguments: Any) -> Any:
        if differing := self.versions.items() ^ versions.RESULTS_VERSIONS.items():
            (_, name), _ = min(differing)
            raise InputError(
                f"a worker on {socket.gethostname()} has another results version of {name} than "
                "this run: install the same spreadlab on both"
            )
        return self.function(*arguments)


def step(function: Callable[..., Any], *arguments: Any, family: str = "0") -> Delayed:
    """One task, which the dashboard shows under the function's name.

    Dask spreads a `family` of tasks over all its workers; otherwise it would send each to the
    worker that holds their shared input.
    """
    key = (f"{function.__name__}-{family}", uuid.uuid4().hex)
    call = delayed(SameVersion(function), name=function.__name__, traverse=False)
    return call(*arguments, dask_key_name=key)


def literal(value: Any) -> Delayed:
    """A value for a task to take as it is; Dask would search a dataclass and rebuild it."""
    return delayed(value, name=f"share-{new_family()}", traverse=False)


def new_family() -> str:
    return uuid.uuid4().hex


def cause_of(error: BaseException) -> str:
    if type(error).__name__ == "KilledWorker":
        return "its worker died each time (a crash, too little memory, or too short a wall time)"
    return f"{type(error).__name__}: {error}"
