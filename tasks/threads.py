"""Parts of one computation on several threads, where a person waits for it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from spreadlab.tasks.progress import steps

Part = TypeVar("Part")
Result = TypeVar("Result")

_threads = ContextVar("threads", default=1)


@contextmanager
def on_threads(threads: int) -> Iterator[None]:
    """Within this, `in_parts` uses so many threads. Workers of a study never enter it."""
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
    threads = min(_threads.get(), len(parts))
    if threads < 2:
        yield from map(compute, steps(parts, what))
        return
    # Only a part a thread is ever ahead, which bounds both memory and the wait after a Ctrl-C.
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[Result]] = deque()
        for part in steps(parts, what):
            ahead.append(pool.submit(compute, part))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
