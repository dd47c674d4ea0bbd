"""What the names of columns mean, whatever their case, spacing and punctuation."""

import re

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

_TIME = {"t", "ts", "time", "times", "timestamp", "datetime", "date", "day", "step", "year"}
_TIME |= {"when", "arrival", "onset", "heard", "week", "month", "hour", "wave"}
_NODE = {"node", "nodes", "observer", "observers", "suspect", "suspects", "vertex", "sensor"}
_NODE |= {"id", "ids", "label", "labels", "name", "names", "user", "who", "person"}
_NO_AMOUNT = {"id", "index", "key", "no", "code", "label", "type", "kind", "class", "group"}
_NO_AMOUNT |= {"layer", "category"}


def words(name: str) -> list[str]:
    """
    >>> words("# FromNodeId"), words(" USER_1")
    (['from', 'node', 'id'], ['user', '1'])
    """
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", apart.casefold())


def is_time(name: str) -> bool:
    return not _TIME.isdisjoint(words(name))


def is_weight(name: str) -> bool:
    return words(name) in (["weight"], ["weights"], ["w"], ["value"], ["edge", "weight"])


def could_be_amount(name: str) -> bool:
    return _NO_AMOUNT.isdisjoint(words(name)) and ("travel" in words(name) or not is_time(name))


def is_node(name: str) -> bool:
    return bool(words(name)) and set(words(name)) <= _NODE


def is_end(name: str) -> bool:
    """As `source` and `node_a` are. `from_group` may be something about an end."""
    return set(words(name)) <= _NODE.union(*ENDS, *COUNTERS) - {"x", "y"}


def is_index(name: str) -> bool:
    """The row numbers that pandas and R write first."""
    return words(name) in ([], ["unnamed", "0"], ["index"], ["id"], ["edge", "id"], ["row"])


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
