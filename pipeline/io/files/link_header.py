"""Which row of an edge list is its header, and which of its names go in pairs."""

import re

from spreadlab.io.files.delimited import TITLE_ROWS, Delimited, Row
from spreadlab.io.files.headers import is_time, is_value, words
from spreadlab.io.files.numerals import is_missing, is_number
from spreadlab.io.files.table import TextTable
from spreadlab.tasks.errors import InputError

PAIRS = re.findall(
    r"(\w+)-(\w+)",
    "source-target from-to src-dst src-dest src-tgt src-trg source-destination source-dest "
    "origin-destination origin-dest sender-receiver sender-recipient caller-callee ego-alter "
    "follower-followee parent-child tail-head infector-infectee citing-cited exporter-importer",
)
# These are as likely to end two labels as two names.
WEAK_PAIRS = [("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y"), ("0", "1")]


def edge_table(file: Delimited) -> TextTable:
    """The table, without any title and header."""
    if file.has_header:
        return TextTable.under(file, file.head[0])
    rows = [(row, file.head[place + 1 :]) for place, row in enumerate(file.head[:TITLE_ROWS])]
    rows = [(row, below) for row, below in rows if len(row.filled) > 1]
    for row, below in rows:
        # Further down, `parent,child` may be a link in a network of words.
        if row is not rows[0][0] and not is_number(row.filled[0]) and _recurs(row, below):
            break
        if _names_ends(row, below) or _is_pandas_default(row, below):
            return TextTable.under(file, row)
        if _is_surely_a_link(row, below):
            break
    for row, below in rows:
        if _is_words_above_values(row, below):
            return TextTable.under(file, row)
        if _is_surely_a_link(row, below) or not _is_title(row, below):
            comment = file.commented_header(row)
            named = comment and named_pairs(comment.cells, PAIRS + WEAK_PAIRS)
            return TextTable(file, comment.cells if comment and named else [], row.line)
    raise InputError("no row near its top holds the two ends of a link")


def _names_ends(row: Row, below: list[Row]) -> bool:
    if any(map(is_value, row.filled)) or not _fits(row, below):
        return False
    if named_pairs(row.cells, PAIRS):
        return True
    return bool(named_pairs(row.cells, WEAK_PAIRS)) and not resembles_labels(row, below)


def _is_words_above_values(row: Row, below: list[Row]) -> bool:
    if any(map(is_value, row.filled)) or not _fits(row, below) or _recurs(row, below):
        return False
    for column, name in enumerate(row.cells):
        cells = [cell for other in below for cell in other.cells[column : column + 1]]
        cells = [cell for cell in cells if not is_missing(cell)]
        if cells and not is_missing(name) and all(map(is_value, cells)):
            return True
    return False


def _is_pandas_default(row: Row, below: list[Row]) -> bool:
    """By an index with no name, or by the names 0 and 1 above text."""
    if row.cells[0] == "" and below and all(other.cells[0].isdecimal() for other in below):
        return _fits(row, below) and (row.filled[:2] == ["0", "1"] or not _recurs(row, below))
    is_counted = row.cells == [str(column) for column in range(len(row.cells))] and bool(below)
    return is_counted and not any(is_number(cell) for other in below for cell in other.cells[:2])


def _is_surely_a_link(row: Row, below: list[Row]) -> bool:
    return all(map(is_value, row.filled[:2])) or (_fits(row, below) and _recurs(row, below))


def _is_title(row: Row, below: list[Row]) -> bool:
    """Words above rows of numbers, and not as many of them."""
    if not ends_are_numbers(below) or len(row.filled) == len(below[-1].filled):
        return False
    return not (_fits(row, below) and any(map(is_value, row.filled[:2])))


def ends_are_numbers(rows: list[Row]) -> bool:
    later = rows[len(rows) // 2 :]
    return bool(later) and all(is_number(cell) for row in later for cell in row.filled[:2])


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


def named_pairs(names: list[str], pairs: list[tuple[str, str]]) -> list[tuple[int, int]]:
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
