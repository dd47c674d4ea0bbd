"""The exceptions that a user can act on, and words for their messages."""

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Any

_flags: ContextVar[Mapping[Any, Sequence[str]]] = ContextVar("flags")


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class Unreachable(Exception):
    """A modification cannot take this graph to the Jaccard distance asked for."""


def option(keyword: str, value: str | bool | None = None) -> str:
    """An option as its user would type it: as a keyword, or as the running command's flag.

    >>> option("columns", "2,3"), option("day_first", False), option("timezone")
    ('columns="2,3"', 'day_first=False', 'timezone=')
    >>> with options_as_flags({"columns": ["--columns"], "day_first": ["--day", "--month"]}):
    ...     option("columns", "2,3"), option("day_first", False)
    ('--columns 2,3', '--month')
    """
    flags = _flags.get({}).get(keyword)
    if isinstance(value, str):
        quoted = json.dumps(value, ensure_ascii=False)
        return f"{flags[0]} {shlex.quote(value)}" if flags else f"{keyword}={quoted}"
    return flags[-(value is False)] if flags else f"{keyword}={'' if value is None else value}"


@contextmanager
def options_as_flags(flags: Mapping[Any, Sequence[str]]) -> Iterator[None]:
    """Within this, `option` gives these flags. A keyword's last flag is the one for False."""
    token = _flags.set(flags)
    try:
        yield
    finally:
        _flags.reset(token)


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one.

    >>> unknown_name("method", "person", ["gmla", "pearson"])
    InputError("unknown method 'person'; did you mean 'pearson'? Choose from: gmla, pearson")
    """
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    near = get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f"; did you mean {by_lower_case[near[0]]!r}?" if near else "."
    choices = ", ".join(by_lower_case.values()) or "(none)"
    return InputError(f"unknown {kind} {name!r}{hint} Choose from: {choices}")


def listed(labels: list[Any], most: int = 5) -> str:
    """The first few labels, for a message."""
    more = f" and {len(labels) - most:,} more" if len(labels) > most else ""
    return ", ".join(map(repr, labels[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
