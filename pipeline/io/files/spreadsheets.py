"""Keeping text from being run as a formula by a spreadsheet, and undoing that on reading."""

import re

# Apostrophes count as part of the start, so that guarding is one to one.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
# Wider than the csv module's rule: other readers split on other marks, and skip comments.
needs_quotes = re.compile(r"[;|\t\r]|^[#%\s]|\s$").search


def guarded(label: object) -> str:
    """With an apostrophe in front if a spreadsheet would run it."""
    return f"'{label}" if _FORMULA.match(str(label)) else str(label)


def unguarded(texts: list[str]) -> list[str]:
    """A column without the apostrophes of `guarded`, unless it shows that it never had any.

    >>> unguarded(["'@al", "bo"]), unguarded(["'@al", "@bo"])
    (['@al', 'bo'], ["'@al", '@bo'])
    """
    risky = {text for text in texts if _FORMULA.match(text)}
    if not all(text.startswith("'") for text in risky):
        return texts
    return [text[1:] if text in risky else text for text in texts]
