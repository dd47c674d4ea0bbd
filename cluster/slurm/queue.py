"""sbatch, squeue and scancel, for the jobs of one run."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

COMMANDS = ("sbatch", "squeue", "scancel")

_SECONDS_TO_ANSWER = 120
_QUEUED = {"PENDING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD"}
_STARTED = {"CONFIGURING", "RUNNING", "RESIZING", "SIGNALING", "STOPPED", "SUSPENDED"}


class Refused(Exception):
    """One of SLURM's commands failed. The message is what it said."""


class Job(NamedTuple):
    state: str
    partitions: str = ""
    reason: str = "None"

    @property
    def queued(self) -> bool:
        return self.state in _QUEUED

    @property
    def alive(self) -> bool:
        return self.queued or self.state in _STARTED


class Queue:
    """Finds jobs by their shared name, so that one whose id never reached us is not left behind."""

    def __init__(self, run: str, script: Path) -> None:
        self.run, self._script = run, script
        self._cluster: list[str] = []

    def submit(self) -> str:
        answer = _call("sbatch", "--parsable", f"--job-name={self.run}", str(self._script))
        job, _, cluster = answer.strip().rpartition("\n")[2].partition(";")
        if cluster:
            self._cluster = [f"--clusters={cluster}"]
        return job

    def jobs(self) -> dict[str, Job]:
        """By id. SLURM remembers those that have ended for a few minutes."""
        options = ("--all", "--states=all", "--noheader", "--format=%A|%T|%P|%r")
        rows = [line.split("|", 3) for line in _call("squeue", *options, *self._ours).splitlines()]
        return {row[0]: Job(*row[1:]) for row in rows if len(row) == 4}

    def cancel(self) -> None:
        _call("scancel", *self._ours)

    @property
    def _ours(self) -> list[str]:
        return [f"--name={self.run}", f"--user={os.getuid()}", *self._cluster]


def _call(*command: str) -> str:
    # These variables are a user's default filters, which would hide our jobs.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        finished = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS_TO_ANSWER,
            # A second Ctrl-C must not reach the scancel that the first one called for.
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(str(error)) from None
    if finished.returncode:
        raise Refused(finished.stderr.strip() or f"exit status {finished.returncode}")
    return finished.stdout
