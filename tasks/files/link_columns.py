"""Which row of an edge list is its header, and which columns hold the ends of a link."""

import re
from itertools import combinations

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.files.cells import texts
from spreadlab.tasks.files.headers import is_index, is_time, is_value, is_weight, words
from spreadlab.tasks.files.numerals import is_number
from spreadlab.tasks.files.sheet import TITLE_ROWS, Row, Sheet
from spreadlab.tasks.files.table import Table

_PAIRS = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("source", "dest"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("caller", "callee"),
    ("follower", "followee"),
    ("ego", "alter"),
    ("parent", "child"),
    ("tail", "head"),
]
# These are as likely to end two labels as two names.
_WEAK_PAIRS = [("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y"), ("0", "1")]
_ROWS_COMPARED = 100_000


def edge_table(sheet: Sheet) -> Table:
    """The table, without any title and header."""
    head = sheet.head
    for position, row in enumerate(head[:TITLE_ROWS]):
        if _is_header(row, head[position + 1 :]):
            return Table.under(sheet, row)
        if _is_link(row, head[position + 1 :]):
            comment = sheet.commented_header(row)
            named = comment and _named_pairs(comment.cells, _PAIRS + _WEAK_PAIRS)
            return Table(sheet, comment.cells if comment and named else [], row.line)
    raise InputError("no row near its top holds the two ends of a link")


def _is_header(row: Row, below: list[Row]) -> bool:
    if len(row.filled) < 2 or not _fits(row, below):
        return False
    if _is_pandas_default(row, below):
        return True
    if any(map(is_value, row.filled)):
        return False
    if _named_pairs(row.cells, _PAIRS):
        return True
    if any(_named_pairs(other.cells, _PAIRS) for other in below[:5] if _fits(other, below[5:])):
        return False
    for column, name in enumerate(row.cells):
        cells = [cell for other in below for cell in other.cells[column : column + 1] if cell]
        if name and cells and all(map(is_value, cells)):
            return not _recurs(row, below)
    return bool(_named_pairs(row.cells, _WEAK_PAIRS)) and not resembles_labels(row, below)


def _is_pandas_default(row: Row, below: list[Row]) -> bool:
    """The header 0,1 is told from a link by the index's empty name, or by text below it."""
    if row.filled != [str(column) for column in range(len(row.filled))] or not below:
        return False
    if row.cells[0] == "":
        return all(other.cells[0] for other in below)
    return not any(is_number(cell) for other in below for cell in other.cells[:2])


def _is_link(row: Row, below: list[Row]) -> bool:
    """Whether a row that is no header is the first link, and not a title."""
    if len(row.filled) < 2:
        return False
    if _recurs(row, below) or all(map(is_value, row.filled[:2])):
        return True
    if any(_named_pairs(other.cells, _PAIRS) for other in below[:5]):
        return False
    later = below[len(below) // 2 :]
    numeric = later and all(is_value(cell) for other in later for cell in other.filled[:2])
    return not numeric or (_fits(row, later) and any(map(is_value, row.filled[:2])))


def _fits(row: Row, below: list[Row]) -> bool:
    """Whether it is about as wide as the rows below, as a title seldom is."""
    widths = [len(other.cells) for other in below[len(below) // 2 :]] or [len(row.cells)]
    return min(widths) - 1 <= len(row.cells) <= max(widths) or bool(row.cells[-1] == "")


def _recurs(row: Row, below: list[Row]) -> bool:
    labels = {cell for other in below if other.cells != row.cells for cell in other.filled[:2]}
    return not labels.isdisjoint(row.filled[:2])


def resembles_labels(row: Row, below: list[Row]) -> bool:
    """Whether its first cells have the form of those below, as `n1` has of `n7`, or `a` of `c`."""

    def form(cell: str) -> str:
        return "letter" if len(cell) == 1 and cell.isalpha() else re.sub(r"[0-9]+|\b\w$", "0", cell)

    forms = {form(cell) for other in below for cell in other.filled[:2]}
    return _recurs(row, below) or all(form(cell) in forms for cell in row.filled[:2])


def _named_pairs(names: list[str], pairs: list[tuple[str, str]]) -> list[tuple[int, int]]:
    """Columns whose names differ only as a pair does, such as `user_a` and `user_b`."""
    column = {tuple(words(name)): position for position, name in enumerate(names)}
    found = []
    for first, second in pairs:
        for name, tail in column.items():
            partner = tuple(second if word == first else word for word in name)
            if first in name and partner in column and not is_time(names[tail]):
                found.append((len(name), tail, column[partner]))
    # `source` is the node itself, where `source_type` is something about it.
    shortest = min((length for length, _, _ in found), default=0)
    return [(tail, head) for length, tail, head in found if length == shortest]


def named_ends(table: Table) -> tuple[int, int] | None:
    """The two columns that the header names as a link's ends, if it does."""
    names = [name if not is_number(name) else "" for name in table.names]
    found = _named_pairs(names, _PAIRS) or _named_pairs(names, _WEAK_PAIRS)
    identifying = [pair for pair in found if {"id", "node"} & set(words(names[pair[0]]))]
    if len(found) > 1 and len(identifying) != 1:
        choices = " or ".join(f"--columns {names[tail]},{names[head]}" for tail, head in found)
        raise InputError(f"more than one pair of columns could hold the links. Give {choices}")
    return next(iter(identifying or found), None)


def candidate_columns(table: Table) -> list[int]:
    """The first few columns whose names do not rule them out."""
    columns = table.used_columns
    if table.names:
        columns = [c for c in columns if not (is_time(table.names[c]) or is_weight(table.names[c]))]
        if len(columns) > 2 and is_index(table.names[columns[0]]):
            del columns[0]
    if len(columns) < 2:
        raise InputError(
            f"its columns ({', '.join(map(table.name, table.used_columns))}) do not look like the "
            "two ends of a link. If two of them are, name those with --columns"
        )
    return columns[:4]


def check_first_two_are_ends(table: Table, columns: list[int], cells: list[np.ndarray]) -> None:
    """The two ends of a link draw on one set of labels, and seldom are equal. Do others, too?"""
    step = len(cells[0]) // _ROWS_COMPARED + 1
    samples = [texts(column[::step]) for column in cells]
    shared, loops = _kinship(samples[0], samples[1])
    for a, b in list(combinations(range(len(cells)), 2))[1:]:
        rival_shared, rival_loops = _kinship(samples[a], samples[b])
        likelier = rival_shared > 2 * shared and rival_loops < 0.1
        as_likely = (a, b) == (1, 2) and rival_shared >= 0.9 * shared and rival_loops <= loops
        if rival_shared >= 0.02 and (likelier or as_likely):
            raise _doubt(table, columns[:2], [columns[a], columns[b]])
    if shared == 0 and (table.names or _could_be_partners(samples[1], samples[2])):
        raise _doubt(table, columns[:2], columns[1:3])


def _kinship(tails: list[str], heads: list[str]) -> tuple[float, float]:
    """The share of labels that two columns have in common, and of rows in which they agree."""
    first, second = set(tails), set(heads)
    loops = sum(map(str.__eq__, tails, heads))
    return len(first & second) / len(first | second), loops / len(tails)


def _could_be_partners(first: list[str], second: list[str]) -> bool:
    """For lists too short to share a label: are two columns of one kind, and similarly varied?"""
    kinds = [
        {(text.isdecimal(), is_value(text)) for text in each[:100]} for each in (first, second)
    ]
    varied = 2 * len(set(second)) > len(set(first))
    return kinds[0] == kinds[1] and varied and not any(map(str.__eq__, first, second))


def _doubt(table: Table, usual: list[int], rival: list[int]) -> InputError:
    one, other = (",".join(map(table.name, pair)) for pair in (usual, rival))
    row = table.head[0]
    contacts = rival[0] == usual[1] and not table.names
    why = ", as in a contact list (time, node, node)" if contacts else ""
    return InputError(
        f"the ends of a link could be in columns {one}, or in {other}{why}; line {row.line} is "
        f"{' '.join(row.filled[:6])!r}. Give --columns {other} or --columns {one}"
    )
