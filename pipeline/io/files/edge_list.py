"""Edge lists: a link a row."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from spreadlab.io.files.cells import Cells, numbered
from spreadlab.io.files.delimited import Delimited, Row
from spreadlab.io.files.headers import COUNTERS, ENDS, is_weight, named_pairs, words
from spreadlab.io.files.link_columns import Profile, ends_among, offer, weights_among
from spreadlab.io.files.numerals import FLAGS, BadCell, is_missing, is_value, parse_numbers
from spreadlab.io.files.reading import Doubt, Reading, two_sided
from spreadlab.io.files.table import Columns, TextTable, find_columns, layouts, listed_columns
from spreadlab.tasks.errors import InputError, option
from spreadlab.tasks.graph.network import Arcs, Network

_KONECT = re.compile(r"(sym|asym|bip)\s+\w+")
_COLUMNS_JUDGED = 100


def without_attribute_dicts(text: bytes) -> bytes | None:
    """networkx ends each row with a dict: this leaves its weight. None if the rows have none."""
    if not re.search(rb"(?m)[\s,;]\{('.*)?\}$", text[: 2**16]):
        return None
    if found := re.search(rb"(?m)^[^#\s,;|{]+( [^\s,;|{]+){2,} \{", text):
        line = text.count(b"\n", 0, found.start()) + 1
        raise InputError(f"line {line} has a label with a space. Write it with another delimiter")
    attributes = rb"(?m)\{(?:.*'weight': (?:np\.\w+\()?([-+.e0-9]+).*|'.*|)\}$"
    return re.sub(attributes, lambda found: found[1] or b"", text.replace(b"{}\n", b"\n"))


def read_edge_list(file: Delimited, asked: Columns | None, *, ends_first: bool = False) -> Reading:
    """`ends_first` says that the file's writer is known to put a link's ends, then its weight."""
    konect = _KONECT.match(file.comments[0])
    wanted = listed_columns(asked, "a link's two ends, and optionally its weight")
    table = (tables := layouts(file, wanted, _names_ends, partial(_is_link, file.head)))[-1]
    if (konect or ends_first) and not wanted:
        table = TextTable.bare(file, file.head[0])
        wanted = ["1", "2", "3"][: len(table.names)]
    settled = find_columns(table.names, wanted)
    read = sorted({*range(min(len(table.names), _COLUMNS_JUDGED)), *settled})
    cells = table.read(read, ragged=bool(settled))
    profiles = {c: Profile(table.names, c, each) for c, each in zip(read, cells, strict=True)}
    columns = [c for c in profiles.values() if c.name or np.diff(c.cells.spans[:200]).any()]
    if len(columns) < 2:
        raise InputError("no row near its top holds the two ends of a link")
    chosen = [profiles[each] for each in settled] or ends_among(columns)
    (tail, head, *weight), lines = chosen, cells[0].lines
    labels, ends = _nodes(tail, head)
    if (doubt := next(_doubts(tables, tail, head, labels, ends), None)) and not settled:
        raise doubt

    linked = (ends[0] >= 0) & (ends[1] >= 0)
    possible, taken = (weight, True) if weight else weights_among(columns, (tail, head))
    if possible and not (weight or (taken and is_weight(possible[0].name))):
        doubtful = _zeros_in_doubt(possible, taken, ends[:, linked])
        if doubtful and not settled:
            offers = [*(offer(tail, head, column) for column in doubtful[:3]), offer(tail, head)]
            raise Doubt(f"0 in column {doubtful[0].key} could mean no link", *offers)
        taken = taken and not doubtful and bool(tail.name or not settled)
    arcs = Arcs(ends[0], ends[1], None, konect[1] == "asym" if konect else not _undirected(table))
    description = "KONECT edge list" if konect else _description(table, tail, head)
    if taken:
        arcs = _weighted(arcs, possible[0].cells, file.delimiter)
        description += f", weights in {possible[0].key}" * (not is_weight(possible[0].name or "w"))
    if konect and konect[1] == "bip":
        (left, (tails,)), (right, (heads,)) = numbered([tail.cells]), numbered([head.cells])
        arcs = arcs._replace(tails=tails, heads=heads)
        return two_sided(left.tolist(), right.tolist(), arcs, description, lines)
    if not linked.all():
        arcs, lines = arcs.take(linked), lines[linked]
    choices = (option("columns", offer(tail, head, c)[1]) for c in possible[:3])
    reading = Reading.of(labels, arcs, description, lines)
    return reading._replace(about_weights="" if taken else " or ".join(choices))


def _names_ends(row: Row, is_link: bool) -> bool:
    pairs = named_pairs(row.cells, ENDS if is_link else ENDS + COUNTERS)
    return bool(pairs) and not is_value(row.filled[0])


def _is_link(head: list[Row], row: Row) -> bool:
    """A name in it comes again as a label, or both its labels have the form of others."""
    ends = row.filled[:2]
    others = {cell for each in head if each.cells != row.cells for cell in each.filled[:2]}
    looks_alike = len(ends) > 1 and all(_form(end) in map(_form, others) for end in ends)
    return looks_alike or not all(map(is_value, others.intersection(ends)))


def _form(label: str) -> str:
    """The same for `n1` and `n70`, for `a` and `c`, and for `Team A` and `Team C`."""
    return "letter" if len(label) == 1 and label.isalpha() else re.sub(r"[0-9]+|\b\w$", "0", label)


def _nodes(*ends: Profile) -> tuple[np.ndarray, ...]:
    """NA is a name, unless it stands in one column among nothing but integers."""
    labels, numbers = numbered(cells := [end.cells for end in ends])
    if labels.dtype != object or any(not e.values or e.kind == "words" for e in ends):
        return labels, numbers
    marks = [{*end.sample} - {*end.values, ""} for end in ends]
    return (labels, numbers) if all(marks) else numbered(cells, {""}.union(*marks))


def _doubts(
    tables: list[TextTable], tail: Profile, head: Profile, labels: np.ndarray, ends: np.ndarray
) -> Iterator[Doubt]:
    """Other readings, in which a row or every row is no link. Raises if one surely is none."""
    as_links, lines, count = offer(tail, head), tail.cells.lines, ends.shape[1]
    is_text, has_quotes = labels.dtype == object, b'"' in tables[0].file.text

    def lone_words(row: int) -> list[str]:
        nodes = [node for node in ends[:, row] if is_text and node >= 0]
        return [labels[n] for n in nodes if not is_value(labels[n]) and (ends == n).sum() == 1]

    def first_line(holding: Iterable[str], least: int = 1) -> np.ndarray:
        places = ((labels.searchsorted(text), text) for text in holding if is_text)
        nodes = [node for node, text in places if text in labels[node : node + 1]]
        return lines[np.isin(ends, nodes).sum(axis=0) >= least][:1] if nodes else lines[:0]

    for line in first_line(each for each in (labels if has_quotes else ()) if "\n" in str(each)):
        raise InputError(f"a quote in line {line} makes one label of several lines. Remove it")
    for line in first_line([tail.name, head.name], least=2):
        raise InputError(f"line {line} repeats the header. Remove it")
    for line in first_line(["Total", "TOTAL"] if tail.name and len(tables[0].names) > 2 else []):
        yield Doubt(f"line {line} could hold a total. If so, remove all that do")
    marked = labels[slice(*labels.searchsorted(["#", "&"]))] if is_text else labels[:0]
    for line in first_line(m for m in marked if m[1:] in head.values and m not in head.values):
        yield Doubt(f"line {line} could be a link, or a comment that lacks a space", as_links)
    first, last = lone_words(0), lone_words(-1)
    inner = zip(tail.sample[1:-1][:200], head.sample[1:-1], strict=False) if first or last else ()
    forms = {tuple(map(is_value, pair)) for pair in inner}
    is_sentence = ends[:, -1].min() < 0 and re.search(r"[^\w.-]", "".join(last))
    if is_sentence or (len(last) == 2 and forms and (False, False) not in forms):
        yield Doubt(f"line {lines[-1]} could be a remark. If so, remove it")
    if ends.min() < 0:
        yield Doubt(f"line {lines[ends.min(axis=0).argmin()]} lacks an end of its link", as_links)
    if len(labels) > count >= 5 and words(tail.name) not in (["source"], ["from"]):
        has_attributes = tail.name and tail.kind != head.kind and len({*ends[0]}) == count
        if has_attributes or len(labels) == 2 * count:
            yield Doubt("its first column names each node once, as in a table of nodes", as_links)
    if len(tables) > 1 and len(first) == 2:
        message = f"line {lines[0]} could be a header, or a link between nodes that have no other"
        yield Doubt(message, ("columns", ",".join(first)), as_links)
    if first and count > 3 and (is_value(tail.sample[0]), is_value(head.sample[0])) not in forms:
        yield Doubt(f"line {lines[0]} could be a title. If so, remove it")
    is_count = not (is_text or tail.name) and count > 10 and labels[ends[1, 0]] == count - 1
    if is_count and 0 <= labels[ends[0, 0]] - labels[ends[:, 1:].max()] <= 1:
        yield Doubt(f"line {lines[0]} could count the nodes and links. If so, remove it")


def _zeros_in_doubt(possible: list[Profile], taken: bool, ends: np.ndarray) -> list[Profile]:
    """In a table of all pairs, 0 is no link. Elsewhere, a flag or a clock may be 0 at a link."""
    with_zeros = [c for c in possible if any(FLAGS.get(v.lower()) == 0 for v in c.values)]
    count = int(ends.max(initial=0)) + 1
    if not with_zeros or Network.from_edges(count, *ends).n_edges >= 0.45 * count * (count - 1):
        return [] if taken else with_zeros
    if not (taken and (column := possible[0]) in with_zeros):
        return []
    steps = column.cells.integers()
    is_clock = steps is not None and len(steps) > 5 and (np.diff(steps) >= 0).all()
    return [column] if is_clock or (column.kind == "flags" and column.name) else []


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


def _undirected(table: TextTable) -> bool:
    """By SNAP's first comment, or by Gephi's Type column."""
    first = dict(zip(map(str.lower, table.names), table.head[0].cells, strict=False))
    claims = table.file.comments[0], first.get("type", "")
    return any(words(claim)[:1] == ["undirected"] for claim in claims)


def _description(table: TextTable, tail: Profile, head: Profile) -> str:
    columns = f" in columns {tail.name or tail.key} and {head.name or head.key}"
    has_title = table.file.head.index(table.head[0]) > any(table.names)
    start = f" from line {table.head[0].line}" if has_title else ""
    return f"edge list{columns if table.names != ['', ''] else ''}{start}"
