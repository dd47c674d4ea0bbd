"""Starting and stopping that Ctrl-C cannot cut short."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

Value = TypeVar("Value")


@contextmanager
def uninterrupted(context: AbstractContextManager[Value]) -> Iterator[Value]:
    """Enter and leave `context` in another thread, since signals raise only in the main one.

    Dask, interrupted halfway, leaves a scheduler listening. SLURM would be left with our jobs.
    """
    entered: Future[Value] = Future()
    left: Future[None] = Future()
    leave = threading.Event()

    def hold() -> None:
        try:
            with context as value:
                entered.set_result(value)
                leave.wait()
        except BaseException as error:
            (left if entered.done() else entered).set_exception(error)
        if not left.done():
            left.set_result(None)

    try:
        threading.Thread(target=hold, name="spreadlab-cluster").start()
        yield entered.result()
    finally:
        leave.set()
        left.result()
