"""Progress of a long computation, shown only where a person waits for it."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_PATIENCE = 2

_watched = ContextVar("watched", default=False)


@contextmanager
def watched() -> Iterator[None]:
    """Within this, `steps` shows a bar. Workers of a sweep never enter it."""
    token = _watched.set(True)
    try:
        yield
    finally:
        _watched.reset(token)


def steps(items: Iterable[Item], what: str) -> Iterable[Item]:
    """The items, with a bar on standard error once they have taken two seconds."""
    return _with_late_bar(items, what) if _watched.get() else items


def _with_late_bar(items: Iterable[Item], what: str) -> Iterator[Item]:
    """Even a hidden bar takes longer to make than many a small job does."""
    left, due = iter(items), time.monotonic() + _PATIENCE
    for done, item in enumerate(left, 1):
        yield item
        if time.monotonic() > due:
            total = len(items) if isinstance(items, Sized) else None
            yield from tqdm(
                left, what, total, initial=done, mininterval=0.5, leave=False, file=sys.stderr
            )
