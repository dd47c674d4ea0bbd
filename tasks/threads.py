"""Parts of one computation on several threads, where a person waits for it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TypeVar

from spreadlab.tasks.progress import steps

Part = TypeVar("Part")
Result = TypeVar("Result")

_threads: ContextVar[int | Callable[[], int]] = ContextVar("threads", default=0)


@contextmanager
def on_threads(threads: int | Callable[[], int]) -> Iterator[None]:
    """Within this, `in_parts` uses so many threads. Workers of a study never enter it.

    A function that counts them is called only if there are parts to share.
    """
    token = _threads.set(threads)
    try:
        yield
    finally:
        _threads.reset(token)


def in_parts(
    compute: Callable[[Part], Result], parts: Sequence[Part], what: str
) -> Iterator[Result]:
    """The result of each part, in the parts' order whoever computed it.

    >>> with on_threads(2):
    ...     list(in_parts(abs, [-1, 2, -3], "signs"))
    [1, 2, 3]
    """
    allowed = _threads.get() if len(parts) > 1 else 0
    threads = min(allowed() if callable(allowed) else allowed, len(parts))
    if not threads:
        yield from map(compute, steps(parts, what))
        return
    # Only a part a thread is ever ahead, which bounds memory. Unlike an executor, this pool does
    # not wait for its running parts after a Ctrl-C.
    with ThreadPool(threads) as pool:
        ahead: deque[AsyncResult[Result]] = deque()
        for part in steps(parts, what):
            ahead.append(pool.apply_async(compute, [part]))
            if len(ahead) > threads:
                yield ahead.popleft().get()
        while ahead:
            yield ahead.popleft().get()
