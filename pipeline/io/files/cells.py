"""From the cells that `Table.read` gives to text, to numbers, and to numbered labels."""

import re

import numpy as np

from spreadlab.tasks.graph.convert import sorted_labels
from spreadlab.tasks.jit.compiled import kernel

# How pandas, numpy.savetxt and spreadsheets write an integer that they held as a float.
_WHOLE_FLOAT = re.compile(r"-?[0-9]{1,15}\.0|-?[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4])")
_SPACE, _MINUS, _ZERO = b" -0"
_TENTH_OF_LIMIT = 2**63 // 10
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
    columns = list(map(_without_float_form, columns))
    integers = np.empty((len(columns), len(columns[0])), np.int64)
    for cells, row in zip(columns, integers, strict=True):
        if cells.dtype == object or not _read_integers(cells.view(np.uint8), cells.itemsize, row):
            return _numbered_texts(columns)
    labels, numbers = _numbered_integers(integers.ravel())
    return labels, list(numbers.reshape(integers.shape))


def _numbered_integers(integers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels mostly fill their range, and then a table of that range needs no search."""
    import pandas as pd

    lowest, highest = int(integers.min()), int(integers.max())
    if highest - lowest > 2 * len(integers):
        numbers, labels = pd.factorize(integers, sort=True, size_hint=len(integers) // 8)
        return labels, numbers.astype(np.int32)
    integers -= lowest
    present = np.zeros(highest - lowest + 1, bool)
    present[integers] = True
    return np.flatnonzero(present) + lowest, (present.cumsum(dtype=np.int32) - 1)[integers]


def _numbered_texts(columns: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    import pandas as pd

    values, codes = zip(*map(distinct, columns), strict=True)
    if any(each.dtype == object for each in values):
        values = tuple(np.array(texts(each), object) for each in values)
    merged, positions = distinct(np.concatenate(values))
    names = texts(merged)
    labels = sorted_labels(list(dict.fromkeys(names)))
    numbers = pd.Index(labels, object).get_indexer(pd.Index(names, object)).astype(np.int32)
    by_column = np.split(numbers[positions], np.cumsum([len(each) for each in values])[:-1])
    return labels, [number[code] for number, code in zip(by_column, codes, strict=True)]


def _without_float_form(cells: np.ndarray) -> np.ndarray:
    """A column of nothing but 1.0, 2.0 and so on means the nodes 1, 2 and so on."""
    if not all(map(_WHOLE_FLOAT.fullmatch, texts(cells[:10]))):
        return cells
    values, codes = distinct(cells)
    if not all(map(_WHOLE_FLOAT.fullmatch, texts(values))):
        return cells
    floats = np.array(texts(values), float)
    return floats.astype(np.int64).astype("S24")[codes] if (floats % 1 == 0).all() else cells


@kernel
def _read_integers(characters: np.ndarray, size: int, integers: np.ndarray) -> bool:
    """Cells of `size` bytes, each ending in a zero byte, as integers.

    False if one is no integer, or would lose something as an int64, as 007, +7 and -0 would.
    """
    for row in range(len(integers)):
        negative = characters[row * size] == _MINUS
        start = end = row * size + negative
        value = 0
        while _ZERO <= characters[end] <= _ZERO + 9 and value < _TENTH_OF_LIMIT:
            value = 10 * value + (characters[end] - _ZERO)
            end += 1
        if end == start or (characters[start] == _ZERO and (negative or end > start + 1)):
            return False
        while characters[end] == _SPACE:
            end += 1
        if characters[end]:
            return False
        integers[row] = -value if negative else value
    return True
