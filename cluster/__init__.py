"""Getting a `distributed.Client`: on this machine, through SLURM, or at an address.

`where` is one of:

- None: the current Client if there is one, else "local"
- "local"
- a Client, a scheduler's address, or the path of its scheduler file (.json)
- SLURM settings: a dict, or the path of a .toml file
"""

import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spreadlab.cluster.connection import ClusterError, Connection, Note
from spreadlab.cluster.local import allowed_cores, local_cluster
from spreadlab.cluster.uninterrupted import uninterrupted

if TYPE_CHECKING:
    from spreadlab.cluster.slurm.settings import Settings

__all__ = ["ClusterError", "Connection", "check", "connect", "job_script", "planned_cores"]


def connect(
    where: Any, *, processes: bool, workers: int | None = None, note: Note
) -> AbstractContextManager[Connection]:
    """Leaving the context stops whatever it started, and nothing else.

    `processes` chooses between threads and processes on this machine. `workers` is the number of
    cores to use here, or the most to ask of SLURM.
    """
    if settings := _slurm_settings(where):
        from spreadlab.cluster.slurm.launch import slurm_cluster

        return uninterrupted(slurm_cluster(settings, settings.jobs_for(workers), note))
    if existing := _existing(where):
        from spreadlab.cluster.existing import borrowed, joined_cluster

        if isinstance(existing, str):
            return joined_cluster(existing, note)
        return borrowed(existing, note)
    return local_cluster(workers or allowed_cores(), processes=processes)


def check(where: Any) -> None:
    """Raise InputError if `where` is wrong. Starts nothing."""
    if job_script(where) is None:
        _existing(where)


def job_script(where: Any) -> str | None:
    """What each SLURM job would run, or None for another kind of cluster. Creates nothing."""
    if settings := _slurm_settings(where):
        from spreadlab.cluster.slurm.script import preview

        return preview(settings)
    return None


def planned_cores(where: Any, workers: int | None) -> int | None:
    """How many cores a run would have, or None if only connecting can tell."""
    if settings := _slurm_settings(where):
        return settings.jobs_for(workers) * settings.cores
    if existing := _existing(where):
        return None if isinstance(existing, str) else sum(existing.nthreads().values()) or None
    return workers or allowed_cores()


def _slurm_settings(where: Any) -> "Settings | None":
    if isinstance(where, Mapping) or _is_file(where, ".toml"):
        from spreadlab.cluster.slurm.settings import read_settings

        return read_settings(where)
    return None


def _existing(where: Any) -> Any:
    """The Client or the address that `where` names, or None for a local cluster."""
    if where is None:
        return _current_client()
    if where == "local":
        return None
    from spreadlab.cluster.existing import address_in, checked_address, checked_client

    if _is_file(where, ".json"):
        return checked_address(address_in(Path(where).expanduser()))
    if isinstance(where, str) and "://" in where:
        return checked_address(where)
    return checked_client(where)


def _current_client() -> Any:
    # There can be none before Dask is imported, which takes most of a second.
    if "distributed" in sys.modules:
        from distributed import Client

        with suppress(ValueError):
            return Client.current()
    return None


def _is_file(where: Any, suffix: str) -> bool:
    return isinstance(where, str | os.PathLike) and Path(where).suffix.lower() == suffix
