"""Keeping text from being run as a formula by a spreadsheet, and undoing that on reading."""

import re

# Apostrophes count as part of the start, so that guarding is one to one.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def guarded(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula.

    >>> guarded("=1+1"), guarded("ann")
    ("'=1+1", 'ann')
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
