"""Notes to the user go to standard error, which leaves standard output to results."""

import sys

from tqdm import tqdm


def note(text: str) -> None:
    """Write one line, above any progress bar."""
    tqdm.write(text, file=sys.stderr)
    sys.stderr.flush()
