"""The columns of an edge list that could hold the ends of a link, and its weight."""

import re
from functools import cached_property
from itertools import combinations

import numpy as np

from spreadlab.io.files import headers
from spreadlab.io.files.cells import Cells
from spreadlab.io.files.numerals import FLAGS, is_missing, is_number, is_value
from spreadlab.io.files.reading import Doubt

_ROWS_COMPARED, _COLUMNS_COMPARED = 20_000, 8
_UNIX_TIMES = 1e8


class Profile:
    """What a column holds, judged by rows from all through it. `key` is how a user names it."""

    def __init__(self, names: list[str], position: int, cells: Cells) -> None:
        self.position, self.cells, self.name = position, cells, names[position]
        is_plain = names.count(self.name) == 1 and re.fullmatch(r"[^,\d][^,]*", self.name)
        self.key = self.name if is_plain else str(position + 1)

    @cached_property
    def sample(self) -> list[str]:
        return self.cells.take(slice(0, None, len(self.cells.lines) // _ROWS_COMPARED + 1)).texts()

    @cached_property
    def values(self) -> dict[str, None]:
        return {cell: None for cell in dict.fromkeys(self.sample) if not is_missing(cell)}

    @cached_property
    def kind(self) -> str:
        some = list(self.values)[:200]
        if len(self.sample) > 2 and {*map(str.lower, some)} <= {*FLAGS, "-1"}:
            return "flags"
        if all(re.fullmatch(r"-?[0-9]+(\.0|\.[0-9]+e\+[0-9]+)?", cell) for cell in some):
            return "integers"
        if all(map(is_value, some)):
            return "numbers" if all(map(is_number, some)) else "dates"
        return "words"

    @property
    def holds_amounts(self) -> bool:
        """Mostly, so that one bad value is a fault in the weights and not the end of them."""
        filled = [cell for cell in self.sample[:200] if cell in self.values]
        numbers = list(filter(is_number, filled))
        is_time = all(cell.isdecimal() and float(cell) > _UNIX_TIMES for cell in numbers)
        return 2 * len(numbers) >= len(filled) and not is_time and [*self.values] != ["0"]


Pair = tuple[Profile, Profile]


def offer(*columns: Profile) -> tuple[str, str]:
    return "columns", ",".join(column.key for column in columns)


def ends_among(columns: list[Profile]) -> Pair:
    """The pair that the header names, or else the first two, if no other pair could be meant."""
    if len(columns) == 2 and not columns[0].name and not columns[1].name:
        return columns[0], columns[1]
    usual, rivals = _candidates(columns)
    doubt = "it is not plain which two columns hold the ends of a link"
    alike = (c for c in columns[2:] if not c.name and c.kind == columns[1].kind)
    if short := next((c.cells for c in alike if not np.diff(c.cells.spans).all()), None):
        order = short.lines[np.argsort(np.diff(short.spans)[:, 0] > 0, kind="stable")]
        doubt = f"line {order[-1]} has more cells than line {order[0]}"
    elif len(usual) == 1 and not rivals:
        return usual[0]
    if len(columns) == 2 and headers.is_node(columns[0].name):
        raise Doubt("it looks like observations or scores, and the network must come first")
    pairs = [pair for pair in usual + rivals if _draw_on_one_set(*pair)] or usual
    # Ends have more labels in common than times, weights and the nodes' classes have.
    most = max((_shared(*pair) for pair in pairs), default=0)
    pairs = [pair for pair in pairs if most < 5 or _shared(*pair) > 0.6 * most]
    # Of two ways to name the same nodes, one may have gaps. Uneven words may be split labels.
    pairs = [p for p in pairs if not any(map(is_missing, p[0].sample + p[1].sample))] or pairs
    offers = [offer(*pair) for pair in pairs[:4] if not (short and pair[1].kind == "words")]
    if len(columns) > 2 and _are_neighbors(*columns):
        offers = [("format", "adjlist"), *offers * all(all(c.sample) for c in columns)]
    raise Doubt(doubt, *offers)


def _candidates(columns: list[Profile]) -> tuple[list[Pair], list[Pair]]:
    """The pairs that pass the checks: those that are named or come first, and any others."""
    found = [(columns[a], columns[b]) for a, b in headers.named_ends([c.name for c in columns])]
    named = [pair for pair in found if _hold_labels(*pair) or len(columns) == 2]
    if plain := [pair for pair in named if headers.is_end(pair[0].name)]:
        return plain, []
    possible = [c for c in columns if _could_be_an_end(c, columns)][:_COLUMNS_COMPARED]
    pairs = list(combinations(possible, 2))
    if named:
        earlier = (pair for pair in pairs if pair[0].position < named[0][0].position)
        return named, [pair for pair in earlier if _draw_on_one_set(*pair)]
    # A matrix has its header's names in a column. A wide table of counts has equal cells by chance.
    is_matrix = any(len(c.values.keys() & {each.name for each in columns}) > 2 for c in columns)
    if not pairs or is_matrix or (len(possible) > 4 and _loops(*pairs[0]) >= 0.1):
        return [], []
    # The first two may hold two kinds of node, unless another column could be one of those.
    first, sizes = pairs[0], [len(c.values) for c in possible[2:] if c.kind == "words"]
    could_be = _shared(*first) or 2 * max(sizes, default=0) <= len(first[1].values)
    rivals = [p for p in pairs[1:] if _draw_on_one_set(*p) and _loops(*p) <= _loops(*first)]
    return [first] if could_be and _hold_labels(*first) else [], rivals


def _could_be_an_end(column: Profile, columns: list[Profile]) -> bool:
    """Not a time or an amount, nor the row numbers that a header may start with."""
    is_first = column is columns[0] and any(each.name for each in columns) and len(columns) > 2
    is_index = is_first and column.name.lower() != "id" and headers.is_index(column.name)
    is_amount = column.kind == "numbers" and (is_first or column not in columns[:2])
    is_other = headers.is_time(column.name) or headers.is_weight(column.name)
    return not (is_other or is_amount or column.kind == "dates" or is_index or not column.values)


def _hold_labels(a: Profile, b: Profile) -> bool:
    """A list of all pairs has some self-loops, but not mostly. A star's hub looks like a flag."""
    kinds = {a.kind, b.kind}
    is_star = kinds == {"flags", "integers"}
    is_other = kinds & {"flags", "dates"} or kinds == {"words", "numbers"}
    return (is_star or not is_other) and _loops(a, b) <= 0.5


def _draw_on_one_set(a: Profile, b: Profile) -> bool:
    if a.kind != b.kind or not _hold_labels(a, b):
        return False
    if a.kind != "integers":
        return _shared(a, b) > 0
    # Weights crowd far below the numbers of the nodes, and times lie far above.
    nodes, others = ([float(cell) for cell in c.sample if cell.isdecimal()] or [0] for c in (a, b))
    low, high, (median, upper) = min(nodes), max(nodes), np.percentile(others, [50, 75])
    return bool(upper >= low + (high - low) / 8 and median <= 4 * high + 4)


def _are_neighbors(first: Profile, *others: Profile) -> bool:
    """Each node has one row, and so have most of those that it names."""
    have_rows = [cell in first.values for c in others for cell in c.sample if cell in c.values]
    is_plain = len(first.values) == len(first.sample) and not any(_loops(first, c) for c in others)
    return is_plain and sum(have_rows) >= 0.7 * len(have_rows)


def _shared(a: Profile, b: Profile) -> int:
    return len(a.values.keys() & b.values.keys())


def _loops(a: Profile, b: Profile) -> float:
    return sum(x == y != "" for x, y in zip(a.sample, b.sample, strict=True)) / len(a.sample)


def weights_among(columns: list[Profile], ends: Pair) -> tuple[list[Profile], bool]:
    """The columns that could be the weight, and whether the first of them is taken for it."""
    others = [c for c in columns if c not in ends and (c.position or not headers.is_index(c.name))]
    if named := [column for column in others if headers.is_weight(column.name)]:
        return named, True
    amounts = [column for column in others if column.holds_amounts]
    if not ends[0].name:
        return amounts, len(columns) == 3 and amounts == columns[2:]
    likely = [c for c in amounts if c.kind == "flags" or not headers.is_no_amount(c.name)]
    likely = [c for c in likely if "travel" in c.name.lower() or not headers.is_time(c.name)]
    flags = [column for column in others if column.values and column.kind == "flags"]
    return list(dict.fromkeys(likely + amounts + flags)), len(likely) == 1
