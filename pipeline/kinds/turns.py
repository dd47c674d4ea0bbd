"""Jobs from several sources at once."""

from collections import deque
from collections.abc import Callable, Iterator

from spreadlab.engine.job import Job


def in_turns(
    sources: Iterator[Iterator[Job | None]], most: Callable[[], int]
) -> Iterator[Job | None]:
    """From several sources at once, so that workers have jobs while one of them waits."""
    active: deque[Iterator[Job | None]] = deque()
    waiting = 0
    while True:
        if len(active) < most() and (source := next(sources, None)):
            active.append(source)
            waiting = 0
        elif not active:
            return
        elif waiting >= len(active):
            waiting = 0
            yield None
        elif (job := next(active[0], False)) is False:
            active.popleft()
        elif isinstance(job, Job):
            waiting = 0
            yield job
        else:
            waiting += 1
            active.rotate(-1)
