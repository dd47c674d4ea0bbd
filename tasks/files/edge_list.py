"""Edge lists: a link a row. Where a file can be read in two ways, the user is asked."""

import re

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.files.cells import distinct, numbered, texts
from spreadlab.tasks.files.headers import is_value, is_weight, words
from spreadlab.tasks.files.link_columns import (
    candidate_columns,
    check_first_two_are_ends,
    edge_table,
    named_ends,
    resembles_labels,
)
from spreadlab.tasks.files.numerals import BadCell, parse_numbers
from spreadlab.tasks.files.reading import Reading, two_sided
from spreadlab.tasks.files.sheet import Sheet
from spreadlab.tasks.files.table import (
    Columns,
    RaggedRow,
    Table,
    header_with,
    is_filled,
    listed_columns,
)
from spreadlab.tasks.network import Arcs

_KONECT = re.compile(r"(sym|asym|bip)\s+\w+")
_UNIX_TIMES = 1e8
_IF_RAGGED = (
    "If each row is a node and its neighbours, give --network-format adjlist. If each is a link "
    "and some have more cells, give --columns 1,2. If labels hold the delimiter, quote them"
)


def without_attribute_dicts(text: bytes) -> tuple[bytes, bool]:
    """networkx ends each row with a dict. Leaves its weight, and says whether there were any."""
    if not re.search(rb"[\s,;]\{('.*)?\}$", text[: 2**16], re.MULTILINE):
        return text, False
    weight = rb"\{.*'weight': (?:np\.\w+\()?([-+.e0-9]+).*\}$"
    text = re.sub(weight, lambda found: found[1], text.replace(b"{}\n", b"\n"), flags=re.MULTILINE)
    return re.sub(rb"\{('.*)?\}$", b"", text, flags=re.MULTILINE), True


def read_edge_list(sheet: Sheet, columns: Columns | None, *, ends_first: bool = False) -> Reading:
    """`ends_first` says that the file's writer is known to put a link's ends, then its weight."""
    konect = _KONECT.match(sheet.comments.get(1, ""))
    if columns is not None:
        wanted = listed_columns(columns, (2, 3), "a link's two ends, and optionally its weight")
        header = header_with(sheet, wanted)
        table = Table.under(sheet, header) if header else edge_table(sheet)
        chosen = table.find(wanted)
    elif konect or ends_first:
        table = Table(sheet, [], sheet.head[0].line)
        chosen = [0, 1, 2][: max(table.width, 2)]
    else:
        table = edge_table(sheet)
        chosen = list(named_ends(table) or ())

    settled = bool(chosen)
    if settled:
        chosen = (chosen + _weight_columns(table, chosen))[:3]
        cells = table.read(chosen, ragged=not table.names and table.width > 1)
    else:
        chosen, cells = _by_content(table)
    labels, arcs = _links(table, cells)
    if not settled:
        _check_is_an_edge_list(table, labels, arcs)
    if columns is None:
        _check_for_commented_links(labels, arcs)

    description = "KONECT edge list" if konect else _description(table, chosen)
    if konect and konect[1] == "bip":
        (left, (tails,)), (right, (heads,)) = numbered(cells[:1]), numbered(cells[1:2])
        return two_sided(left, right, Arcs(tails, heads, arcs.weights), description)
    directed = konect[1] == "asym" if konect else not _said_to_be_undirected(table)
    return Reading.of(labels, arcs._replace(directed=directed), description)


def _weight_columns(table: Table, ends: list[int]) -> list[int]:
    named = [c for c, name in enumerate(table.names) if is_weight(name) and c not in ends]
    return named[:1]


def _by_content(table: Table) -> tuple[list[int], list[np.ndarray]]:
    """The columns of a link's ends and of any weight, where no name settles them."""
    candidates = candidate_columns(table)
    weight = _weight_columns(table, candidates)
    try:
        cells = table.read(candidates + weight)
    except RaggedRow as error:
        if table.names:
            raise
        raise InputError(f"{str(error).partition('. ')[0]}. {_IF_RAGGED}") from None
    if not table.names:
        _check_rows_are_alike(table, cells)
    if len(candidates) > 2:
        check_first_two_are_ends(table, candidates, cells[: len(candidates)])
    if weight:
        return candidates[:2] + weight, cells[:2] + cells[-1:]
    weighted = not table.names and len(candidates) == 3 and _could_be_weights(cells[2])
    return candidates[: 2 + weighted], cells[: 2 + weighted]


def _check_rows_are_alike(table: Table, cells: list[np.ndarray]) -> None:
    for filled in map(is_filled, cells[2:]):
        if not filled.all():
            short, long = table.line_of(int(filled.argmin())), table.line_of(int(filled.argmax()))
            raise InputError(f"line {long} has more cells than line {short}. {_IF_RAGGED}")


def _could_be_weights(cells: np.ndarray) -> bool:
    sample = _weights(cells[:100], ",")
    return sample is not None and sample.min() < _UNIX_TIMES


def _weights(cells: np.ndarray, delimiter: str) -> np.ndarray | None:
    """1 where there is none. Weights never change the graph, so unreadable ones are left out."""
    values, codes = distinct(cells)
    try:
        numbers = values.astype(float)
    except ValueError:
        try:
            numbers = parse_numbers(texts(values), delimiter)
        except BadCell:
            return None
    return None if np.isnan(numbers).all() else np.where(np.isnan(numbers), 1, numbers)[codes]


def _links(table: Table, cells: list[np.ndarray]) -> tuple[np.ndarray, Arcs]:
    labels, (tails, heads) = numbered(cells[:2])
    if labels.dtype == object and labels[0] == "":
        line = table.line_of(int(((tails == 0) | (heads == 0)).argmax()))
        raise InputError(
            f"line {line} lacks an end of its link. Complete or remove it; or, if each row is a "
            "node and its neighbours, give --network-format adjlist"
        )
    if labels.dtype == object:
        _check_for_stray_rows(table, labels, tails, heads)
    weights = _weights(cells[2], table.sheet.delimiter) if len(cells) > 2 else None
    return labels, Arcs(tails, heads, weights)


def _check_for_stray_rows(
    table: Table, labels: np.ndarray, tails: np.ndarray, heads: np.ndarray
) -> None:
    """A second header, as when files are joined, or a quote that swallows the rows after it."""
    if b'"' in table.sheet.text:
        for node in (node for node, label in enumerate(labels.tolist()) if "\n" in label):
            line = table.line_of(int(((tails == node) | (heads == node)).argmax()))
            raise InputError(f"a quote in line {line} makes one label of several lines. Remove it")
    names = np.flatnonzero([label in table.names for label in labels.tolist()])
    repeated = np.isin(tails, names) & np.isin(heads, names) if len(names) > 1 else np.zeros(0)
    for row in np.flatnonzero(repeated)[:1]:
        if table.names.index(labels[tails[row]]) != table.names.index(labels[heads[row]]):
            raise InputError(f"line {table.line_of(int(row))} repeats the header. Remove it")


def _check_for_commented_links(labels: np.ndarray, arcs: Arcs) -> None:
    if labels.dtype != object:
        return
    marked = [node for node in range(np.searchsorted(labels, "&")) if labels[node][0] in "#%"]
    if marked and not np.isin(arcs.heads, marked).any():
        known = set(labels.tolist())
        if all(labels[node][1:] in known for node in marked):
            raise InputError(
                f"{labels[marked[0]]!r} could be a label, or start a comment. Put a space after "
                "the mark of a comment; for a label, name the link's ends with --columns"
            )


def _check_is_an_edge_list(table: Table, labels: np.ndarray, arcs: Arcs) -> None:
    """Other tables can pass for one, and so can a first row that is no link."""
    links, first = len(arcs.tails), table.head[0]
    settle = "--columns " + ",".join(str(column + 1) for column in candidate_columns(table)[:2])
    if table.width > 2 and links > 2 and set(labels[:3].tolist()) <= {0, 1}:
        raise InputError(
            f"it looks like a matrix, but is not square. If its rows are links, give {settle}"
        )
    if links >= 5 and len(labels) == 2 * links:
        raise InputError(
            "no two of its rows share a node, as in a table of nodes. "
            f"If they are links, give {settle}"
        )
    if table.names or links < 2:
        return
    ends = first.filled[:2]
    if labels.dtype != object:
        nodes, count = labels[arcs.tails[0]], labels[arcs.heads[0]]
        highest = labels[max(arcs.tails[1:].max(), arcs.heads[1:].max())]
        if count == links - 1 >= 10 and highest <= nodes <= highest + 1:
            raise InputError(
                f"line {first.line}, {' '.join(ends)!r}, could be a link, or count the nodes and "
                f"links. Remove it, or give {settle} if it is a link"
            )
        return
    pair = [arcs.tails[0], arcs.heads[0]]
    alone = not (np.isin(arcs.tails[1:], pair).any() or np.isin(arcs.heads[1:], pair).any())
    if alone and not (any(map(is_value, first.filled)) or resembles_labels(first, table.head[1:])):
        raise InputError(
            f"line {first.line} could be a header, or a link between nodes that have no other. "
            f"Give --columns {','.join(ends)!r} if it is a header, or {settle} if it is a link"
        )


def _said_to_be_undirected(table: Table) -> bool:
    """By SNAP's first comment, or by Gephi's Type column."""
    types = [table.sample(c) for c, name in enumerate(table.names) if words(name) == ["type"]]
    claims = [table.sheet.comments.get(1, ""), *(sample[0] for sample in types if sample)]
    return any(words(claim)[:1] == ["undirected"] for claim in claims)


def _description(table: Table, columns: list[int]) -> str:
    description = "edge list"
    if table.names or table.width > 2:
        description += f" in columns {table.name(columns[0])} and {table.name(columns[1])}"
    if table.sheet.head[0].line < table.first_line - bool(table.names):
        description += f" from line {table.head[0].line}"
    return description
