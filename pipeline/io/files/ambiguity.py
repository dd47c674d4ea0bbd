"""Signs that an edge list is not what it seems. Each check raises a message that settles it."""

import numpy as np

from spreadlab.io.files.cells import texts
from spreadlab.io.files.headers import is_value
from spreadlab.io.files.link_columns import ends_are_numbers, resembles_labels
from spreadlab.io.files.table import Table, is_filled
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Arcs

IF_RAGGED = (
    "If each row is a node and its neighbours, give --network-format adjlist. If each is a link "
    "and some have more cells, give --columns 1,2. If labels hold the delimiter, quote them"
)
_ROWS_COMPARED = 100_000


def check_first_two_are_ends(table: Table, columns: list[int], cells: list[np.ndarray]) -> None:
    """The two ends of a link draw on one set of labels, and seldom are equal. Do others, too?"""
    step = len(cells[0]) // _ROWS_COMPARED + 1
    samples = [texts(column[::step]) for column in cells]
    shared, loops = _kinship(samples[0], samples[1])
    # Times in steps can pass for nodes, and in a short list no label need occur twice.
    if _could_be_partners(*samples[:3]) and _kinship(*samples[1:3])[1] <= loops:
        raise _doubt(table, columns[:2], columns[1:3])
    for a, b in [(1, 2), (0, 2), (2, 3), (1, 3), (0, 3)][: 2 if len(cells) == 3 else None]:
        rival_shared, rival_loops = _kinship(samples[a], samples[b])
        shares_more = rival_shared >= 0.02 and rival_shared > 2 * shared and rival_loops < 0.1
        loops_less = loops >= 0.25 and rival_loops == 0 and _of_one_kind(samples[a], samples[b])
        if shares_more or loops_less:
            raise _doubt(table, columns[:2], [columns[a], columns[b]])
    if shared == 0 and table.names:
        raise _doubt(table, columns[:2], columns[1:3])


def _kinship(tails: list[str], heads: list[str]) -> tuple[float, float]:
    """The share of labels that two columns have in common, and of rows in which they agree."""
    first, second = set(tails), set(heads)
    loops = sum(map(str.__eq__, tails, heads))
    return len(first & second) / len(first | second), loops / len(tails)


def _of_one_kind(first: list[str], second: list[str]) -> bool:
    """All integers, all other numbers or dates, or all words."""
    kinds = [
        {(cell.isdecimal(), is_value(cell)) for cell in each[:100]} for each in (first, second)
    ]
    return kinds[0] == kinds[1]


def _could_be_partners(first: list[str], second: list[str], third: list[str]) -> bool:
    """Whether the third column could hold nodes for the second, as well as the first could."""
    one, two, three = set(first), set(second), set(third)
    if not _of_one_kind(second, third):
        return False
    if all(map(str.isdecimal, two | three)) and _of_like_size(second, third):
        return True
    if one.isdisjoint(two):
        return 2 * len(three) > len(two)
    return len(three) >= 0.7 * len(one) and len(three & (one | two)) >= 0.2 * len(three)


def _of_like_size(nodes: list[str], others: list[str]) -> bool:
    """Weights crowd far below the numbers of the nodes, and Unix times lie far above."""
    low, high = np.percentile(list(map(float, nodes)), [0, 100])
    median, upper = np.percentile(list(map(float, others)), [50, 75])
    return bool(upper >= low + (high - low) / 8 and median <= 4 * high + 4)


def _doubt(table: Table, usual: list[int], rival: list[int]) -> InputError:
    one, other = (",".join(map(table.name, pair)) for pair in (usual, rival))
    row = table.head[0]
    contacts = rival[0] == usual[1] and not table.names
    why = ", as in a contact list (time, node, node)" if contacts else ""
    return InputError(
        f"the ends of a link could be in columns {one}, or in {other}{why}; line {row.line} is "
        f"{' '.join(row.filled[:6])!r}. Give --columns {other} or --columns {one}"
    )


def check_is_no_matrix(table: Table, columns: list[int]) -> None:
    rows = table.head[len(table.head) // 3 :]
    entries = {cell for row in rows for cell in row.cells[columns[1] :]}
    if len(table.head) > 2 and any(entries) and entries <= {"", "0", "1", "0.0", "1.0"}:
        raise InputError(
            "it looks like a matrix, but is not square with the same nodes on both edges. "
            "If its rows are links, name their ends with --columns"
        )


def check_rows_are_alike(table: Table, cells: list[np.ndarray]) -> None:
    for filled in map(is_filled, [] if table.names else cells[2:]):
        if not filled.all():
            short, long = table.line_of(int(filled.argmin())), table.line_of(int(filled.argmax()))
            raise InputError(f"line {long} has more cells than line {short}. {IF_RAGGED}")


def check_for_stray_rows(table: Table, labels: np.ndarray, arcs: Arcs) -> None:
    """A quote that swallows the rows after it, or a second header, as when files are joined."""
    if labels.dtype != object:
        return
    if b'"' in table.sheet.text:
        for node in (node for node, label in enumerate(labels.tolist()) if "\n" in label):
            line = table.line_of(int(((arcs.tails == node) | (arcs.heads == node)).argmax()))
            raise InputError(f"a quote in line {line} makes one label of several lines. Remove it")
    names = set(table.names)
    if len(names.intersection(labels.tolist() if names else ())) > 1:
        nodes = [node for node, label in enumerate(labels.tolist()) if label in names]
        again = np.isin(arcs.tails, nodes) & np.isin(arcs.heads, nodes) & (arcs.tails != arcs.heads)
        if again.any():
            line = table.line_of(int(again.argmax()))
            raise InputError(f"line {line} repeats the header. Remove it")


def check_for_remarks(table: Table, labels: np.ndarray, arcs: Arcs, settle: str) -> None:
    """A link that is commented out, or a last line of words below rows of numbers."""
    if labels.dtype != object:
        return
    marked = [node for node in range(np.searchsorted(labels, "&")) if labels[node][0] in "#%"]
    if marked and not np.isin(arcs.heads, marked).any():
        known = set(labels.tolist())
        if all(labels[node][1:] in known for node in marked):
            raise InputError(
                f"{labels[marked[0]]!r} could be a label, or start a comment. Put a space after "
                f"the mark of a comment, or give {settle} if it is a label"
            )
    words = _lone_words(labels, arcs, -1)
    if len(words) == 2 and ends_are_numbers(table.head[:-1]):
        raise InputError(
            f"its last row, {' '.join(words)!r}, could be a remark or a link. "
            f"Remove it, or give {settle} if it is a link"
        )


def _lone_words(labels: np.ndarray, arcs: Arcs, row: int) -> list[str]:
    """The labels of a row that are no numbers, and stand in no other row."""
    return [
        labels[node]
        for node in (arcs.tails[row], arcs.heads[row])
        if not is_value(labels[node]) and ((arcs.tails == node) | (arcs.heads == node)).sum() == 1
    ]


def check_rows_are_links(table: Table, labels: np.ndarray, arcs: Arcs, settle: str) -> None:
    """A table of nodes can pass for links, and so can a first row of names or of counts."""
    links, first, below = len(arcs.tails), table.head[0], table.head[1:]
    if links >= 5 and len(labels) == 2 * links:
        raise InputError(
            "no two of its rows share a node, as in a table of nodes. "
            f"If they are links, give {settle}"
        )
    if table.names or links < 2:
        return
    if labels.dtype != object:
        nodes, count = labels[arcs.tails[0]], labels[arcs.heads[0]]
        highest = labels[max(arcs.tails[1:].max(), arcs.heads[1:].max())]
        if count == links - 1 >= 10 and highest <= nodes <= highest + 1:
            raise InputError(
                f"line {first.line}, '{nodes} {count}', could be a link, or count the nodes and "
                f"links. Remove it, or give {settle} if it is a link"
            )
        return
    words = _lone_words(labels, arcs, 0)
    if len(words) == 2 and not (any(map(is_value, first.filled)) or resembles_labels(first, below)):
        raise InputError(
            f"line {first.line} could be a header, or a link between nodes that have no other. "
            f"Give --columns {','.join(words)!r} if it is a header, or {settle} if it is a link"
        )
    if words and links > 3 and all(is_value(cell) for row in below for cell in row.filled[:2]):
        raise InputError(
            f"line {first.line}, {' '.join(first.filled)!r}, could be a title or a link. "
            f"Remove it, or give {settle} if it is a link"
        )
