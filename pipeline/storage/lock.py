"""One writer at a time in a folder, which several machines may share.

The system's lock is freed when its holder dies, but some shared file systems lack it, and others
keep it within one node. So the writer also holds a lease: a file that it touches every second.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLease, Timeout

from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError

_SECONDS_BETWEEN_TOUCHES, _SECONDS_TO_EXPIRE = 1, 20


@contextmanager
def locked(folder: Path) -> Iterator[Callable[[], None]]:
    """Create `folder` if need be, and hold it. Its lock files' names start with ".lock".

    Yields a check to call before each write, since a run that was suspended can lose its lease.

    Raises:
        InputError: if another run holds the folder, or it cannot be written.
    """
    lease = SoftFileLease(
        folder / ".lock-lease",
        lease_duration=_SECONDS_TO_EXPIRE,
        heartbeat_interval=_SECONDS_BETWEEN_TOUCHES,
        thread_local=False,
    )

    def check_still_held() -> None:
        if lease.owner is None or lease.owner.token != lease.token:
            raise InputError(f"another run took over {folder} while this one was not responding")

    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(_system_lock(folder / ".lock"))
            _acquire(lease)
            held.callback(lease.release)
        except Timeout:
            raise InputError(
                f"another run is writing to {folder}: wait for it to end, or use another store"
            ) from None
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from error
        yield check_still_held


@contextmanager
def _system_lock(path: Path) -> Iterator[None]:
    lock = FileLock(path, blocking=False, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        raise
    except OSError:
        pass  # This file system has none. If it cannot be written either, the lease will say so.
    try:
        yield
    finally:
        lock.release()


def _acquire(lease: SoftFileLease) -> None:
    """Wait out a holder that has stopped touching the file. Raises Timeout if it has not."""
    path, started, told = Path(lease.lock_file), time.monotonic(), False
    first_touch = _last_touch(path)
    while True:
        try:
            lease.acquire(timeout=_SECONDS_BETWEEN_TOUCHES / 2)
            return
        except Timeout:
            if _last_touch(path) not in (first_touch, None):
                raise
        waited = time.monotonic() - started
        if waited > _SECONDS_TO_EXPIRE + 3 * _SECONDS_BETWEEN_TOUCHES:
            lease.force_break()  # An empty file, as a power cut leaves, does not expire.
        elif waited > 3 * _SECONDS_BETWEEN_TOUCHES and not told:
            told = True
            note(f"Waiting {_SECONDS_TO_EXPIRE} s to be sure that no run still has {path.parent}.")


def _last_touch(path: Path) -> int | None:
    # Opening the file makes NFS ask the server, where a plain stat may answer from its cache.
    with suppress(FileNotFoundError), path.open("rb") as file:
        return os.fstat(file.fileno()).st_mtime_ns
    return None
