"""The exceptions that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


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
