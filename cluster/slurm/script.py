"""The job script. dask-jobqueue joins its options with spaces, so they are quoted here."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from spreadlab.cluster.slurm.jobqueue import SLURMJob, configured
from spreadlab.cluster.slurm.settings import Settings
from spreadlab.cluster.tuning import WORKER_ENVIRONMENT
from spreadlab.tasks.errors import InputError

CERTIFICATE, KEY = "certificate.pem", "key.pem"

_PASSED_AS_THEY_ARE = {
    *("cores", "memory", "queue", "account", "walltime", "interface", "job_cpu", "job_mem"),
    *("shebang", "nanny", "death_timeout", "worker_command", "config_name"),
}


class WorkerJob(SLURMJob):
    """Names its workers after the job, and leaves their keys to `job_options`."""

    def __init__(self, scheduler: str, name: Any = None, security: Any = None, **options: Any):
        super().__init__(shlex.quote(scheduler), name="$SLURM_JOB_ID", **options)


def job_of(worker_name: Any) -> str:
    """Dask numbers the processes of one job.

    >>> job_of("4711-3"), job_of(4711)
    ('4711', '4711')
    """
    return str(worker_name).partition("-")[0]


def log_file(settings: Settings, run: str, job: str) -> Path:
    return Path(settings.log_directory, f"{run}-{job}.log")


def keys_folder(settings: Settings, run: str) -> Path:
    return Path(settings.shared_temp_directory or settings.log_directory, f"{run}-keys")


def job_options(settings: Settings, run: str) -> dict[str, Any]:
    """For SLURMCluster. `run` is the name that all of a run's jobs share."""
    exports = " ".join(f"{name}={value}" for name, value in WORKER_ENVIRONMENT.items())
    scratch = settings.local_directory
    return settings.model_dump(include=_PASSED_AS_THEY_ARE) | {
        "job_name": run,
        "protocol": "tls",
        "processes": settings.worker_processes,
        "python": _python(settings),
        "job_script_prologue": [f"export {exports}", *settings.setup],
        "local_directory": scratch and _quote_but_for_variables(scratch),
        "worker_extra_args": _worker_arguments(settings, keys_folder(settings, run)),
        # dask-jobqueue would create the log folder in a dry run, and write its path unquoted.
        "log_directory": os.curdir,
        "job_directives_skip": ["#SBATCH -e ", "#SBATCH -o ", *settings.job_directives_skip],
        "job_extra_directives": [_output(settings, run), *settings.job_extra_directives],
    }


def preview(settings: Settings) -> str:
    """The script, with capitals for what only a real run can know."""
    options = job_options(settings, f"{settings.job_name}-RUN")
    try:
        return WorkerJob("tls://SCHEDULER:PORT", **options).job_script()
    except KeyError as missing:
        raise InputError(f"jobqueue.yaml lacks {missing} under {settings.config_name!r}") from None


def _python(settings: Settings) -> str:
    site_command = configured(settings.config_name, "python")
    if site_command and not settings.python:
        return site_command
    # With a shell left above it, SLURM would kill the worker before it could take its leave.
    return f"exec {shlex.join(settings.python or [sys.executable])}"


def _worker_arguments(settings: Settings, keys: Path) -> list[str]:
    ours = {
        "--worker-class": "spreadlab.cluster.dask_internals.JobWorker",
        "--tls-ca-file": keys / CERTIFICATE,
        "--tls-cert": keys / CERTIFICATE,
        "--tls-key": keys / KEY,
    }
    if settings.worker_extra_args is None:
        theirs = configured(settings.config_name, "worker-extra-args") or []
    else:
        theirs = [shlex.quote(argument) for argument in settings.worker_extra_args]
    return [*theirs, *(f"{flag} {shlex.quote(str(value))}" for flag, value in ours.items())]


def _output(settings: Settings, run: str) -> str:
    folder = settings.log_directory
    if re.search(r'["\\\x00-\x1f]', folder):
        raise InputError(f"SLURM cannot write logs to {folder!r}: set another log_directory")
    name = log_file(settings, run, "%j").name
    return f'--output="{folder.replace("%", "%%")}/{name}"'


def _quote_but_for_variables(path: str) -> str:
    """Only the node knows its own scratch folder.

    >>> print(_quote_but_for_variables("$TMPDIR/my runs"))
    "$TMPDIR"'/my runs'
    """
    pieces = re.split(r"(\$\w+|\$\{\w+\})", re.sub(r"^~(?=/|$)", "$HOME", path))
    return "".join(
        f'"{piece}"' if place % 2 else shlex.quote(piece)
        for place, piece in enumerate(pieces)
        if piece
    )
