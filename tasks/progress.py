"""Progress of a long computation, shown only where a person waits for it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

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
    if not _watched.get():
        return items
    return tqdm(items, desc=what, delay=2, mininterval=0.5, leave=False, file=sys.stderr)
