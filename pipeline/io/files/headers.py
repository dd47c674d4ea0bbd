"""What the names of columns mean, whatever their case, spacing and punctuation."""

import re
from collections.abc import Callable

Pairs = list[tuple[str, str]]

ENDS: Pairs = re.findall(
    r"(\w+)-(\w+)",
    "source-target from-to src-dst src-dest src-tgt src-trg source-destination source-dest "
    "origin-destination origin-dest orig-dest sender-receiver sender-recipient caller-callee "
    "ego-alter follower-followee parent-child tail-head infector-infectee citing-cited "
    "exporter-importer von-nach origine-destination origen-destino",
)
# These are as likely to end two labels as two names.
COUNTERS: Pairs = [("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y"), ("0", "1")]


def words(name: str) -> list[str]:
    """
    >>> words("# FromNodeId"), words(" USER_1")
    (['from', 'node', 'id'], ['user', '1'])
    """
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", apart.casefold())


def _called(pattern: str) -> Callable[[str], bool]:
    """A test of whether a name has words that match."""
    return lambda name: bool(re.search(rf"(?<!\S)({pattern})(?!\S)", " ".join(words(name))))


_TIME = "ts?|times?|timestamp|datetime|date|day|step|year|when|arrival|onset|heard|week|month|hour"
_NODE = "(node|observer|suspect|id|label|name)s?|vertex|sensor|user|who|person"
_END = "|".join({_NODE}.union(*ENDS, *COUNTERS) - {"x", "y"})

is_time = _called(f"{_TIME}|wave")
is_no_time = _called(r"population|size|age|score|rank|weight|degree|rate|l(at|on)\w*de")
is_weight = _called("^(weights?|w|value|edge weight)$")
is_no_amount = _called("id|index|key|no|code|label|type|kind|class|group|layer|category")
is_node = _called(rf"^(({_NODE})\b ?)+$")
# As `source` and `node_a` are. `from_group` may be something about an end.
is_end = _called(rf"^(({_END})\b ?)+$")
# The row numbers that pandas and R write first.
is_index = _called("^(|unnamed 0|index|id|edge id|row)$")
is_status = _called("status|state|infected|positive|sick|ill|case|active|reached|adopted")
is_count = _called("cases|counts?|infections|incidence|prevalence|confirmed|deaths|total")


def named_pairs(names: list[str], pairs: Pairs) -> list[tuple[int, int]]:
    """Columns whose names differ only as a pair does, such as `user_a` and `user_b`."""
    column = {tuple(words(name)): position for position, name in enumerate(names)}
    found = []
    for first, second in pairs:
        for name, tail in column.items():
            partner = tuple(second if word == first else word for word in name)
            if first in name and partner in column and not is_time(names[tail]):
                found.append((tail, column[partner]))
    return found


def named_ends(names: list[str]) -> list[tuple[int, int]]:
    """The pairs of names, but for those that start a series, as `friend1` to `friend3` do."""
    series = {first for first, _ in named_pairs(names, [("2", "3"), ("b", "c"), ("0", "2")])}
    found = named_pairs([name if not name.isdecimal() else "" for name in names], ENDS + COUNTERS)
    return sorted(pair for pair in found if series.isdisjoint(pair))
