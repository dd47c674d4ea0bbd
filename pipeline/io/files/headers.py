"""What the names of columns mean, whatever their case, spacing and punctuation."""

import re

from spreadlab.io.files.numerals import is_number

_TIME = {"t", "ts", "time", "times", "timestamp", "datetime", "date", "day", "step", "year"}
_TIME |= {"when", "arrival", "onset", "heard", "week", "month", "hour", "wave"}
_NODE = {"node", "nodes", "observer", "observers", "suspect", "suspects", "vertex", "sensor"}
_LABEL = {"id", "ids", "label", "labels", "name", "names", "user", "who", "person"}
_DATE = re.compile(
    r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}([ T,].*)?|.*[0-9]:[0-9]{2}\b.*"
    r"|([0-9]{1,2}[- ][A-Z][a-z]{2,8}[- ]|[A-Z][a-z]{2,8} [0-9]{1,2}, )[0-9]{2,4}"
)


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


def is_node(name: str) -> bool:
    return bool(words(name)) and set(words(name)) <= _NODE | _LABEL


def is_index(name: str) -> bool:
    """The row numbers that pandas and R write first."""
    return words(name) in ([], ["unnamed", "0"], ["index"], ["id"], ["edge", "id"], ["row"])


def is_value(cell: str) -> bool:
    """A number or a date, which no header holds."""
    return is_number(cell) or bool(_DATE.fullmatch(cell))
