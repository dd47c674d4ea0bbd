"""Edge lists: a link a row."""

import re

import numpy as np

from spreadlab.io.files.cells import Cells, numbered
from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.headers import is_value, is_weight, words
from spreadlab.io.files.link_columns import Profile, ends_among, offer, weights_among
from spreadlab.io.files.link_header import edge_table, ends_are_numbers, resembles_labels
from spreadlab.io.files.numerals import FLAGS, BadCell, is_missing, parse_numbers
from spreadlab.io.files.reading import Doubt, Reading, two_sided
from spreadlab.io.files.table import Columns, TextTable, header_with, listed_columns
from spreadlab.tasks.errors import InputError, option
from spreadlab.tasks.graph.network import Arcs, Network

_KONECT = re.compile(r"(sym|asym|bip)\s+\w+")
_COLUMNS_JUDGED = 100


def without_attribute_dicts(text: bytes) -> tuple[bytes, bool]:
    """networkx ends each row with a dict. Leaves its weight, and says whether there were any."""
    if not re.search(rb"[\s,;]\{('.*)?\}$", text[: 2**16], re.MULTILINE):
        return text, False
    if found := re.search(rb"(?m)^[^#\s,;|{]+( [^\s,;|{]+){2,} \{", text):
        line = text.count(b"\n", 0, found.start()) + 1
        raise InputError(f"line {line} has a label with a space. Write it with another delimiter")
    weight = rb"\{.*'weight': (?:np\.\w+\()?([-+.e0-9]+).*\}$"
    text = re.sub(weight, lambda found: found[1], text.replace(b"{}\n", b"\n"), flags=re.MULTILINE)
    return re.sub(rb"\{('.*)?\}$", b"", text, flags=re.MULTILINE), True


def read_edge_list(file: Delimited, asked: Columns | None, *, ends_first: bool = False) -> Reading:
    """`ends_first` says that the file's writer is known to put a link's ends, then its weight."""
    konect = _KONECT.match(file.first_comment)
    if asked is not None:
        wanted = listed_columns(asked, (2, 3), "a link's two ends, and optionally its weight")
        header = header_with(file, wanted)
        table = TextTable.under(file, header) if header else edge_table(file)
        settled = table.find(wanted)
    elif konect or ends_first:
        table = TextTable(file, [], file.head[0].line)
        settled = [0, 1, 2][: max(table.width, 2)]
    else:
        table, settled = edge_table(file), []
    used = sorted({*table.used_columns[:_COLUMNS_JUDGED], *settled})
    cells = table.read(used, ragged=bool(settled) and not table.names)
    columns = [Profile(table, *each) for each in zip(used, cells, strict=True)]
    chosen = [columns[used.index(position)] for position in settled] or ends_among(columns)
    ends, lines = chosen[:2], cells[0].lines

    labels, (tails, heads) = _nodes(ends)
    linked = (tails >= 0) & (heads >= 0)
    if asked is None and not linked.all():
        raise Doubt(f"line {lines[linked.argmin()]} lacks an end of its link", offer(*ends))
    _check_for_stray_rows(table, labels, tails, heads, lines)
    if not settled:
        _check_rows_are_links(table, ends, labels, tails, heads)
    arcs = Arcs(tails, heads, directed=konect[1] == "asym" if konect else not _undirected(table))

    possible, taken = weights_among(columns, ends) if len(chosen) == 2 else (chosen[2:], True)
    if len(chosen) == 2 and not (taken and is_weight(possible[0].name)):
        taken = taken and (asked is None or bool(table.names))
        if doubtful := _zeros_in_doubt(possible, taken, len(labels), arcs.take(linked)):
            if asked is None:
                offers = [offer(*ends, column) for column in doubtful[:3]]
                raise Doubt(
                    f"0 in column {doubtful[0].key} could mean no link", *offers, offer(*ends)
                )
            taken = False
    description = "KONECT edge list" if konect else _description(table, ends)
    if taken:
        arcs = _weighted(arcs, possible[0].cells, file.delimiter)
        description += f", weights in {possible[0].key}" * (not is_weight(possible[0].name or "w"))
    if konect and konect[1] == "bip":
        (left, (tails,)), (right, (heads,)) = (numbered([end.cells]) for end in ends)
        arcs = arcs._replace(tails=tails, heads=heads)
        return two_sided(left.tolist(), right.tolist(), arcs, description)
    if not linked.all():
        arcs, lines = arcs.take(linked), lines[linked]
    choices = (option("columns", offer(*ends, c)["columns"]) for c in possible[:3] if not taken)
    return Reading.of(labels, arcs, description, lines)._replace(about_weights=" or ".join(choices))


def _nodes(ends: list[Profile]) -> tuple[np.ndarray, np.ndarray]:
    """NA is a name, unless it stands in one column among nothing but integers."""
    labels, numbers = numbered([end.cells for end in ends])
    if labels.dtype == object and all(end.kind == "integers" for end in ends):
        marks = [set(end.sample) - end.values - {""} for end in ends]
        if bool(marks[0]) != bool(marks[1]):
            return numbered([end.cells for end in ends], {"", *marks[0], *marks[1]})
    return labels, numbers


def _zeros_in_doubt(possible: list[Profile], taken: bool, count: int, arcs: Arcs) -> list[Profile]:
    """In a table of all pairs, 0 is no link. Elsewhere, a flag or a clock may be 0 at a link."""
    with_zeros = [c for c in possible if any(FLAGS.get(v.lower()) == 0 for v in c.values)]
    if not with_zeros:
        return []
    if Network.from_edges(count, arcs.tails, arcs.heads).n_edges >= 0.45 * count * (count - 1):
        return [] if taken else with_zeros
    column = possible[0]
    steps = column.cells.integers()
    is_clock = steps is not None and len(steps) > 5 and (np.diff(steps) >= 0).all()
    is_flag = column.holds_flags and column.name
    return [column] if taken and column in with_zeros and (is_flag or is_clock) else []


def _weighted(arcs: Arcs, cells: Cells, delimiter: str) -> Arcs:
    if (integers := cells.integers()) is not None:
        return arcs._replace(weights=integers.astype(float))
    values, codes = cells.distinct()
    if all(map(is_missing, values)):
        return arcs
    values = [str(FLAGS.get(value.lower(), value)) for value in values]
    try:
        return arcs._replace(weights=parse_numbers(values, delimiter)[codes])
    except BadCell as error:
        zeros = np.array([0.0 if re.fullmatch(r"0([.,]0*)?", v) else np.nan for v in values])
        fault = f"line {cells.lines[(codes == error.row).argmax()]}: {error}"
        return arcs._replace(weights=zeros[codes], fault=fault)


def _check_for_stray_rows(
    table: TextTable, labels: np.ndarray, tails: np.ndarray, heads: np.ndarray, lines: np.ndarray
) -> None:
    """A quote that swallows the rows after it, or a second header, as when files are joined."""
    names = labels.tolist() if labels.dtype == object else []
    quoted = names if b'"' in table.file.text else []
    for node in (node for node, name in enumerate(quoted) if "\n" in name):
        line = lines[((tails == node) | (heads == node)).argmax()]
        raise InputError(f"a quote in line {line} makes one label of several lines. Remove it")
    nodes = [node for node, name in enumerate(names if table.names else []) if name in table.names]
    if len(nodes) > 1 and not table.file.has_header:
        for line in lines[np.isin(tails, nodes) & np.isin(heads, nodes) & (tails != heads)]:
            raise InputError(f"line {line} repeats the header. Remove it")


def _check_rows_are_links(
    table: TextTable, ends: list[Profile], labels: np.ndarray, tails: np.ndarray, heads: np.ndarray
) -> None:
    """A table of nodes can pass for links, and so can a row of names, counts or remarks."""
    as_links, (first, *below), links = offer(*ends), table.head, len(tails)
    if links >= 5 and len(labels) > links and words(ends[0].name) not in (["source"], ["from"]):
        attributes = ends[0].name and ends[0].is_never_repeated and ends[0].kind != ends[1].kind
        if attributes or len(labels) == 2 * links:
            raise Doubt("its first column names each node once, as in a table of nodes", as_links)
    if labels.dtype != object:
        if links > 10 and not table.names and labels[heads[0]] == links - 1:
            highest = labels[max(tails[1:].max(), heads[1:].max())]
            if highest <= labels[tails[0]] <= highest + 1:
                message = f"line {first.line} could count the nodes and links. If so, remove it"
                raise Doubt(message, as_links)
        return
    marked = [node for node in range(np.searchsorted(labels, "&")) if labels[node][0] in "#%"]
    is_commented_out = marked and not np.isin(heads, marked).any()
    if is_commented_out and {labels[node][1:] for node in marked} <= set(labels.tolist()):
        message = f"{labels[marked[0]]!r} could be a label, or start a comment that lacks a space"
        raise Doubt(message, as_links)

    def lone_words(row: int) -> list[str]:
        nodes = (node for node in (tails[row], heads[row]) if not is_value(labels[node]))
        return [labels[node] for node in nodes if ((tails == node) | (heads == node)).sum() == 1]

    if ends_are_numbers(table.head[:-1]) and len(lone_words(-1)) == 2:
        raise Doubt("its last row could be a remark. If so, remove it", as_links)
    lone = lone_words(0) if below and not table.names else []
    if len(lone) == 2 and not (any(map(is_value, first.filled)) or resembles_labels(first, below)):
        message = f"line {first.line} could be a header, or a link between nodes that have no other"
        raise Doubt(message, {"columns": ",".join(lone)}, as_links)
    if lone and links > 3 and all(is_value(cell) for row in below for cell in row.filled[:2]):
        raise Doubt(f"line {first.line} could be a title. If so, remove it", as_links)


def _undirected(table: TextTable) -> bool:
    """By SNAP's first comment, or by Gephi's Type column."""
    types = [table.sample(c) for c, name in enumerate(table.names) if words(name) == ["type"]]
    claims = [table.file.first_comment, *(sample[0] for sample in types if sample)]
    return any(words(claim)[:1] == ["undirected"] for claim in claims)


def _description(table: TextTable, ends: list[Profile]) -> str:
    description = "edge list"
    if table.names or table.width > 2:
        description += f" in columns {' and '.join(table.name(end.position) for end in ends)}"
    if table.file.head[0].line < table.first_line - bool(table.names):
        description += f" from line {table.head[0].line}"
    return description
