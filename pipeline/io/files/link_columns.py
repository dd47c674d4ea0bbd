"""Which columns of an edge list hold the ends of a link, and which its weight."""

import re
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from spreadlab.io.files.cells import Cells
from spreadlab.io.files.headers import is_index, is_node, is_time, is_value, is_weight, words
from spreadlab.io.files.link_header import PAIRS, WEAK_PAIRS, named_pairs
from spreadlab.io.files.numerals import FLAGS, is_missing, is_number
from spreadlab.io.files.reading import Doubt
from spreadlab.io.files.table import TextTable

_ROWS_COMPARED, _COLUMNS_COMPARED = 20_000, 8
_UNIX_TIMES = 1e8
_NO_AMOUNT = re.compile(r"\b(id|index|key|no|code|label|type|kind|class|group|layer|category)\b")


class Profile:
    """What a column holds, judged by rows from all through it."""

    def __init__(self, table: TextTable, position: int, cells: Cells) -> None:
        self.position, self.cells = position, cells
        self.name = table.names[position] if table.names else ""
        plain = table.names.count(self.name) == 1 and re.fullmatch(r"[^,\d][^,]*", self.name)
        self.key = self.name if plain else str(position + 1)

    @cached_property
    def sample(self) -> list[str]:
        return self.cells.take(slice(0, None, len(self.cells.lines) // _ROWS_COMPARED + 1)).texts()

    @cached_property
    def values(self) -> set[str]:
        return {cell for cell in set(self.sample) if not is_missing(cell)}

    @cached_property
    def kind(self) -> str:
        some = [cell for cell in list(dict.fromkeys(self.sample))[:200] if not is_missing(cell)]
        if all(re.fullmatch(r"-?[0-9]+(\.0|\.[0-9]+e\+[0-9]+)?", cell) for cell in some):
            return "integers" if some else "nothing"
        if all(map(is_value, some)):
            return "numbers" if all(map(is_number, some)) else "dates"
        return "words"

    @property
    def holds_flags(self) -> bool:
        return len(self.sample) > 2 and {*map(str.lower, self.values)} <= {*FLAGS, "-1"}

    @property
    def holds_amounts(self) -> bool:
        """Mostly, so that one bad value is a fault in the weights and not the end of them."""
        numbers = [cell for cell in self.sample[:200] if is_number(cell)]
        filled = [cell for cell in self.sample[:200] if not is_missing(cell)]
        is_time = all(cell.isdecimal() and float(cell) > _UNIX_TIMES for cell in numbers)
        return 2 * len(numbers) >= len(filled) and not is_time

    @property
    def is_never_repeated(self) -> bool:
        return len(set(self.sample)) == len(self.sample)


def offer(*columns: Profile) -> dict[str, str]:
    return {"columns": ",".join(column.key for column in columns)}


def ends_among(columns: list[Profile]) -> list[Profile]:
    """Those that the header names, else the first two, unless others look as much like ends."""
    if len(columns) == 2 and not columns[0].name and not columns[1].name:
        return columns
    named = _named_ends(columns)
    if named and all(map(_names_only_an_end, named)):
        return named
    possible = [column for column in columns if not _is_ruled_out(column, columns)]
    if named:
        earlier = [column for column in possible if column.position < named[0].position]
        pairs = [(a, b) for a in earlier for b in possible if a.position < b.position]
        if rivals := [pair for pair in pairs if _could_be_ends(*pair)]:
            raise _doubt(possible, [(named[0], named[1]), *rivals])
        return named
    is_matrix = any(len(c.values & {each.name for each in columns}) > 2 for c in columns)
    if len(possible) < 2 or is_matrix:
        raise Doubt("its columns do not look like the two ends of a link")
    first, second, *others = possible = possible[:_COLUMNS_COMPARED]
    for short in (c for c in others if not c.name and c.kind == second.kind and "" in c.sample):
        filled = np.diff(short.cells.spans)[:, 0] > 0
        long, short_line = short.cells.lines[[filled.argmax(), filled.argmin()]]
        message = f"line {long} has more cells than line {short_line}"
        raise _doubt(possible, [(first, second)] * (second.kind != "words"), message)
    shared, loops = _shared(first, second), _loops(first, second)
    rivals = [
        (a, b)
        for a, b in list(combinations(possible, 2))[1:]
        if _could_be_ends(a, b)
        and _loops(a, b) <= loops
        and ((a, b) == (second, others[0]) or _shared(a, b) > 2 * shared)
    ]
    # A list of all pairs has some self-loops, but a wide table of counts has as many.
    most_loops = 0.5 if len(others) < 3 else 0.1
    is_usual = first.kind == second.kind and not second.holds_flags and loops < most_loops
    # Ends with no label in common may be two kinds of node, if no other column could be one.
    is_two_mode = all(c.kind != "words" or 2 * len(c.values) <= len(second.values) for c in others)
    if not rivals and ((is_usual and (shared or is_two_mode)) or not others):
        if second.holds_flags and first.kind != second.kind:
            raise Doubt("its columns do not look like the two ends of a link")
        return [first, second]
    pairs = [(first, second)] * _could_be_ends(first, second) + rivals
    raise _doubt(possible, pairs if len(others) < 3 or loops < most_loops else [])


def weights_among(columns: list[Profile], ends: list[Profile]) -> tuple[list[Profile], bool]:
    """The columns that could be the weight, and whether the first of them is taken for it."""
    others = [c for c in columns if c not in ends and not (c.name and is_index(c.name))]
    if named := [column for column in others if is_weight(column.name)]:
        return named, True
    others = [column for column in others if column.position > 0 or column.name]
    amounts = [column for column in others if column.holds_amounts and column.values != {"0"}]
    if not ends[0].name:
        return amounts, len(columns) == 3 and amounts == columns[2:]
    likely = [
        column
        for column in amounts
        if (column.holds_flags or not _NO_AMOUNT.search(" ".join(words(column.name))))
        and ("travel" in words(column.name) or not is_time(column.name))
    ]
    flags = [c for c in others if c.values and c.holds_flags and c not in amounts]
    return likely + [column for column in amounts if column not in likely] + flags, len(likely) == 1


def _named_ends(columns: list[Profile]) -> list[Profile]:
    """A pair is none if it holds flags or dates, or starts a series, as `friend1` to `friend3`."""
    names = [column.name if not is_number(column.name) else "" for column in columns]
    if len(columns) > 2:
        series = set(chain(*named_pairs(names, [("2", "3"), ("b", "c"), ("0", "2")])))
        names = [name if position not in series else "" for position, name in enumerate(names)]
        for pair in named_pairs(names, PAIRS + WEAK_PAIRS):
            if all(columns[c].kind == "dates" or columns[c].holds_flags for c in pair):
                names[pair[0]] = ""
    strong, weak = named_pairs(names, PAIRS), named_pairs(names, WEAK_PAIRS)
    # In `user1,user2,from,to`, the last two may be when the link held.
    found = [pair for pair in weak if not strong or pair < min(strong)] + strong
    found = [pair for pair in found if {"id", "node"} & set(words(names[pair[0]]))] or found
    if len(found) > 1:
        raise _doubt(columns, [(columns[tail], columns[head]) for tail, head in found])
    return [columns[end] for pair in found for end in pair]


def _names_only_an_end(column: Profile) -> bool:
    """As `source` and `node_a` do. `from_group` may be something about an end."""
    marks = {word for pair in PAIRS + WEAK_PAIRS for word in pair} - {"x", "y"}
    return all(word in marks or is_node(word) for word in words(column.name))


def _is_ruled_out(column: Profile, columns: list[Profile]) -> bool:
    if is_time(column.name) or is_weight(column.name):
        return True
    if len(columns) == 2:
        return False
    has_header = any(each.name for each in columns)
    if has_header and column is columns[0] and is_index(column.name):
        # A first column `id` may number the links, or be one of their ends.
        return words(column.name) != ["id"] and column.kind == "integers"
    is_late = column not in columns[:2] or (has_header and column is columns[0])
    return column.kind in ("dates", "nothing") or (column.kind == "numbers" and is_late)


def _could_be_ends(a: Profile, b: Profile) -> bool:
    """The ends of a link draw on one set of labels, and seldom are equal."""
    if a.kind != b.kind or b.holds_flags or _loops(a, b) >= 0.5 or not b.values:
        return False
    if a.kind != "integers":
        return _shared(a, b) > 0
    # Weights crowd far below the numbers of the nodes, and times lie far above.
    nodes, others = ([float(cell) for cell in c.sample if cell in c.values] for c in (a, b))
    low, high, (median, upper) = min(nodes), max(nodes), np.percentile(others, [50, 75])
    return bool(upper >= low + (high - low) / 8 and median <= 4 * high + 4)


def _shared(a: Profile, b: Profile) -> float:
    return len(a.values & b.values) / max(len(a.values | b.values), 1)


def _loops(a: Profile, b: Profile) -> float:
    return sum(x == y != "" for x, y in zip(a.sample, b.sample, strict=True)) / len(a.sample)


def _doubt(columns: list[Profile], pairs: list[tuple[Profile, Profile]], why: str = "") -> Doubt:
    """Offers the pairs, or an adjacency list if most who are named have a row of their own."""
    offers = [offer(*pair) for pair in pairs[:4]]
    first, *others = columns
    named = [cell for column in others for cell in column.sample if not is_missing(cell)]
    have_rows = sum(cell in first.values for cell in named) >= 0.7 * len(named)
    if first.is_never_repeated and have_rows and not any(_loops(first, c) for c in others):
        is_ragged = len(named) < len(others) * len(first.sample)
        offers = [{"format": "adjlist"}, *offers * (not is_ragged)]
    return Doubt(why or "it is not plain which two columns hold the ends of a link", *offers)
