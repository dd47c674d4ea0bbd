"""The driver's limit on open files, which counts its connections to workers."""

import sys

from spreadlab.tasks.errors import InputError

_FOR_A_WORKER, _FOR_THE_REST = 5, 100
# Room to spare, and the most that macOS is sure to allow.
_AMPLE = 10_240


def make_room_for(workers: int) -> None:
    """Raise this process's limit, or InputError if the system's own is too low."""
    if sys.platform == "win32":
        return
    import resource

    needed = _FOR_A_WORKER * workers + _FOR_THE_REST
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (sys.maxsize if each == resource.RLIM_INFINITY else each for each in limits)
    if hard < needed:
        raise InputError(
            f"{workers:,} worker processes need {needed:,} open files, and this machine allows "
            f"{hard:,} (ulimit -Hn). Use fewer workers or, on SLURM, fewer `processes` in a job"
        )
    raised = min(hard, max(_AMPLE, 2 * needed))
    if soft < raised:
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, limits[1]))
