"""Knowing which call of a user's function a worker is in, even once it has crashed or hangs.

A message would not get out in time, so the worker writes each call into a small file first. A
worker that cannot reach the folder writes nothing, and its failures are found by halving blocks.
"""

import json
import os
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from spreadlab.io.notes import note

Function = tuple[str, str]  # its axis and its label
_RECORD_BYTES = 512
# A call is slow once it has taken this many times as long as any other, and these seconds.
_SLOWER_BY, _LEAST_SECONDS, _SECONDS_IF_FIRST = 20, 10.0, 30.0

# In a worker: the longest finished call of each function.
_longest: dict[Function, float] = {}


class Call(NamedTuple):
    """`longest` is the most seconds that the function's other calls took, if there were any."""

    function: Function
    at: dict[str, Any]
    longest: float | None

    def __str__(self) -> str:
        return "the {} {!r} at {}".format(*self.function, as_arguments(self.at))


class Crashed(Exception):
    """Dask has started a task again, whose last worker died in a user's function."""


@dataclass(frozen=True)
class Watch:
    """Goes to the worker with one try of one job."""

    path: Path | None = None
    functions: Collection[Function] = ()

    @contextmanager
    def opened(self) -> Iterator["Recorder"]:
        """Once for each task."""
        if self.left_behind():
            raise Crashed
        recorder = Recorder(self.functions)
        if self.path:
            with suppress(OSError):
                recorder.file = os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            yield recorder
        finally:
            if recorder.file is not None:
                os.close(recorder.file)
                self.forget()

    def left_behind(self) -> Call | None:
        with suppress(OSError, ValueError):
            if self.path:
                function, at, longest = json.loads(self.path.read_bytes())
                return Call(tuple(function), at, longest)
        return None

    def forget(self) -> None:
        with suppress(OSError):
            if self.path:
                self.path.unlink()


@dataclass
class Recorder:
    functions: Collection[Function] = ()
    file: int | None = None
    _length: int = _RECORD_BYTES

    @contextmanager
    def call(self, axes: Iterable[str], at: Mapping[str, Any]) -> Iterator[None]:
        """Around work that calls the things which `at` names along `axes`."""
        own = (
            []
            if self.file is None
            else [(a, at[a]) for a in axes if (a, at.get(a)) in self.functions]
        )
        if not own:
            yield
            return
        self._write(json.dumps([own[0], at, _longest.get(own[0])]).encode())
        started = time.monotonic()
        try:
            yield
        finally:
            _longest[own[0]] = max(_longest.get(own[0], 0), time.monotonic() - started)
            self._write(b"")

    def _write(self, record: bytes) -> None:
        assert self.file is not None
        self._length = max(self._length, len(record))
        with suppress(OSError):
            os.lseek(self.file, 0, os.SEEK_SET)
            os.write(self.file, record.ljust(self._length))


class Calls:
    """The driver's side. `slow` are the calls now running that take far longer than the others."""

    def __init__(self, folder: Path | None, functions: Collection[Function]) -> None:
        self._folder, self._functions = folder, functions
        self._watches: dict[str, Watch] = {}
        self._running: dict[str, tuple[Call, float]] = {}
        self._named: set[tuple[str, float]] = set()

    @classmethod
    @contextmanager
    def watching(cls, store: Path | None, functions: Collection[Function]) -> Iterator["Calls"]:
        """The files go in the store, which the nodes of a cluster share."""
        if not functions:
            yield cls(None, ())
            return
        folder = store / ".calls" if store else Path(tempfile.mkdtemp(prefix="spreadlab-"))
        folder.mkdir(exist_ok=True)
        calls, ended = cls(folder, frozenset(functions)), threading.Event()
        # A thread of its own, since a serial run's driver is itself inside the call.
        threading.Thread(target=calls._follow, args=[ended], daemon=True).start()
        try:
            yield calls
        except KeyboardInterrupt:
            for call, since in calls._running.values():
                if time.monotonic() - since > max(_SLOWER_BY * (call.longest or 0), 1):
                    note(f"Interrupted in {calls._described(call, since)}")
            raise
        finally:
            ended.set()
            shutil.rmtree(folder, ignore_errors=True)

    def begin(self) -> Watch:
        if self._folder is None:
            return Watch()
        name = uuid.uuid4().hex
        self._watches[name] = Watch(self._folder / name, self._functions)
        return self._watches[name]

    def end(self, watch: Watch, *, failed: bool) -> Call | None:
        """The call in which a failed job's worker died, if it did."""
        if watch.path is None:
            return None
        del self._watches[watch.path.name]
        return watch.left_behind() if failed else None

    @property
    def slow(self) -> list[str]:
        return [self._described(*each) for each in self._running.values() if _is_slow(*each)]

    def _follow(self, ended: threading.Event) -> None:
        while not ended.wait(0.5):
            before, running = self._running, {}
            for path in self._folder.glob("*") if self._folder else ():
                if call := self._watches.get(path.name, Watch()).left_behind():
                    same = path.name in before and before[path.name][0] == call
                    running[path.name] = before[path.name] if same else (call, time.monotonic())
            self._running = running
            for name, (call, since) in running.items():
                if _is_slow(call, since) and (name, since) not in self._named:
                    self._named.add((name, since))
                    note(f"Still waiting for {self._described(call, since)}")

    @staticmethod
    def _described(call: Call, since: float) -> str:
        others = "" if call.longest is None else f"; no other call took over {call.longest:.2g} s"
        return f"{call}, after {time.monotonic() - since:.0f} s{others}."


def _is_slow(call: Call, since: float) -> bool:
    usual = _SECONDS_IF_FIRST if call.longest is None else _SLOWER_BY * call.longest
    return time.monotonic() - since > max(usual, _LEAST_SECONDS)


def as_arguments(labels: Mapping[str, Any]) -> str:
    return ", ".join(f"{axis}={label!r}" for axis, label in labels.items())
