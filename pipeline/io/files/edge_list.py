"""Edge lists: a link a row. Where a file can be read in two ways, the user is asked."""

import re

import numpy as np

from spreadlab.io.files import ambiguity as doubts
from spreadlab.io.files.cells import distinct, numbered, texts
from spreadlab.io.files.headers import is_weight, words
from spreadlab.io.files.link_columns import (
    candidate_columns,
    edge_table,
    named_ends,
)
from spreadlab.io.files.numerals import BadCell, parse_numbers
from spreadlab.io.files.reading import Reading, two_sided
from spreadlab.io.files.sheet import Sheet
from spreadlab.io.files.table import (
    Columns,
    RaggedRow,
    Table,
    header_with,
    is_filled,
    listed_columns,
)
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Arcs

_KONECT = re.compile(r"(sym|asym|bip)\s+\w+")
_UNIX_TIMES = 1e8


def without_attribute_dicts(text: bytes) -> tuple[bytes, bool]:
    """networkx ends each row with a dict. Leaves its weight, and says whether there were any."""
    if not re.search(rb"[\s,;]\{('.*)?\}$", text[: 2**16], re.MULTILINE):
        return text, False
    weight = rb"\{.*'weight': (?:np\.\w+\()?([-+.e0-9]+).*\}$"
    text = re.sub(weight, lambda found: found[1], text.replace(b"{}\n", b"\n"), flags=re.MULTILINE)
    return re.sub(rb"\{('.*)?\}$", b"", text, flags=re.MULTILINE), True


def read_edge_list(sheet: Sheet, columns: Columns | None, *, ends_first: bool = False) -> Reading:
    """`ends_first` says that the file's writer is known to put a link's ends, then its weight."""
    konect = _KONECT.match(sheet.first_comment)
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
    doubts.check_for_stray_rows(table, labels, arcs)
    if columns is None:
        settle = f"--columns {chosen[0] + 1},{chosen[1] + 1}"
        doubts.check_for_remarks(table, labels, arcs, settle)
        if not settled:
            doubts.check_rows_are_links(table, labels, arcs, settle)

    description = "KONECT edge list" if konect else _description(table, chosen)
    if len(cells) > 2 and arcs.weights is None and is_filled(cells[2]).any():
        description += ", whose weights are not all numbers"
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
        raise InputError(f"{str(error).partition('. ')[0]}. {doubts.IF_RAGGED}") from None
    if len(candidates) > 2:
        doubts.check_is_no_matrix(table, candidates)
        doubts.check_rows_are_alike(table, cells)
        doubts.check_first_two_are_ends(table, candidates, cells[: len(candidates)])
    if weight:
        return candidates[:2] + weight, cells[:2] + cells[-1:]
    weighted = not table.names and len(candidates) == 3 and _could_be_weights(cells[2])
    return candidates[: 2 + weighted], cells[: 2 + weighted]


def _could_be_weights(cells: np.ndarray) -> bool:
    sample = _weights(cells[:100], ",")
    return sample is not None and sample.min() < _UNIX_TIMES


def _weights(cells: np.ndarray, delimiter: str) -> np.ndarray | None:
    """1 where there is none. Weights never change the graph, so unreadable ones are left out."""
    try:
        numbers = cells.astype(float)
    except ValueError:
        values, codes = distinct(cells)
        try:
            numbers = parse_numbers(texts(values), delimiter)[codes]
        except BadCell:
            return None
    return None if np.isnan(numbers).all() else np.where(np.isnan(numbers), 1, numbers)


def _links(table: Table, cells: list[np.ndarray]) -> tuple[np.ndarray, Arcs]:
    labels, (tails, heads) = numbered(cells[:2])
    if labels.dtype == object and labels[0] == "":
        line = table.line_of(int(((tails == 0) | (heads == 0)).argmax()))
        raise InputError(
            f"line {line} lacks an end of its link. Complete or remove it; or, if each row is a "
            "node and its neighbours, give --network-format adjlist"
        )
    weights = _weights(cells[2], table.sheet.delimiter) if len(cells) > 2 else None
    return labels, Arcs(tails, heads, weights)


def _said_to_be_undirected(table: Table) -> bool:
    """By SNAP's first comment, or by Gephi's Type column."""
    types = [table.sample(c) for c, name in enumerate(table.names) if words(name) == ["type"]]
    claims = [table.sheet.first_comment, *(sample[0] for sample in types if sample)]
    return any(words(claim)[:1] == ["undirected"] for claim in claims)


def _description(table: Table, columns: list[int]) -> str:
    description = "edge list"
    if table.names or table.width > 2:
        description += f" in columns {table.name(columns[0])} and {table.name(columns[1])}"
    if table.sheet.head[0].line < table.first_line - bool(table.names):
        description += f" from line {table.head[0].line}"
    return description
