"""From the cells that `Table.read` gives to text, to numbers, and to numbered labels."""

import re

import numpy as np

from spreadlab.tasks.convert import sorted_labels

# How pandas and numpy.savetxt write an integer that they held as a float.
_WHOLE_FLOAT = re.compile(r"-?[0-9]{1,15}\.0|-?[0-9]\.[0-9]{18}e\+(0[0-9]|1[0-4])")
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def texts(cells: np.ndarray) -> list[str]:
    """Without the spaces around them."""
    raw = cells.tolist()
    if raw and cells.dtype != object:
        raw = b"\0".join(raw).decode().split("\0")
    return list(map(str.strip, raw))


def distinct(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct cells, and the position of each cell among them.

    Cells are hashed eight bytes at a time, since sorting them or making objects of them is slow.
    """
    import pandas as pd

    if cells.dtype == object:
        codes, values = pd.factorize(cells)
        return values, codes
    words = cells.view(np.uint64).reshape(len(cells), cells.itemsize // 8).T
    hashes = words[0]
    for word in words[1:]:
        hashes = (hashes ^ (hashes >> np.uint64(29))) * _ODD_MULTIPLIER + word
    codes, hashes = pd.factorize(hashes, size_hint=len(cells) // 8)
    if len(words) == 1:
        return hashes.view(cells.dtype), codes
    examples = np.empty(len(hashes), np.int64)
    examples[codes] = np.arange(len(cells))
    if all(np.array_equal(word[examples][codes], word) for word in words):
        return cells[examples], codes
    return np.unique(cells, return_inverse=True)


def numbered(columns: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The labels in some columns, in node order, and each column as node numbers."""
    import pandas as pd

    values, codes = zip(*map(distinct, columns), strict=True)
    values = tuple(map(_without_float_form, values))
    integers = [each for each in map(_plain_integers, values) if each is not None]
    if len(integers) == len(values):
        labels, numbers = np.unique(np.concatenate(integers), return_inverse=True)
    else:
        keys = np.array([text for each in values for text in texts(each)], object)
        positions, unordered = pd.factorize(keys)
        labels = sorted_labels(unordered.tolist())
        numbers = pd.Index(labels, object).get_indexer(pd.Index(unordered, object))[positions]
    by_column = np.split(numbers.astype(np.int32), np.cumsum([len(each) for each in values])[:-1])
    return labels, [number[code] for number, code in zip(by_column, codes, strict=True)]


def _without_float_form(values: np.ndarray) -> np.ndarray:
    """A column of nothing but 1.0, 2.0 and so on means the nodes 1, 2 and so on."""
    if not all(all(map(_WHOLE_FLOAT.fullmatch, texts(part))) for part in (values[:10], values)):
        return values
    floats = values.astype(float)
    return floats.astype(np.int64).astype("S16") if (floats % 1 == 0).all() else values


def _plain_integers(values: np.ndarray) -> np.ndarray | None:
    """The integers, unless one would lose something as an int64, as 007 or +7 would."""
    if values.dtype == object:
        return None
    values = np.strings.strip(values)
    negative = np.strings.startswith(values, b"-")
    padded = np.strings.startswith(values, b"0") & (values != b"0")
    digits = np.strings.isdigit(np.strings.lstrip(values, b"-"))
    if not digits.all() or padded.any() or np.strings.startswith(values[negative], b"-0").any():
        return None
    try:
        return values.astype(np.int64)
    except (OverflowError, ValueError):
        return None
