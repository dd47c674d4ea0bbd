"""The exceptions that a user can act on, and words for their messages."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class Unreachable(Exception):
    """A modification cannot take this graph to the Jaccard distance asked for."""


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
