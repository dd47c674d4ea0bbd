"""Choosing the spreaders: alternate opinion assigning (AOA), from the paper's section 2.2."""

from collections.abc import Mapping, Sequence

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.influence.competition.as_run import chained_orders
from spreadlab.tasks.influence.competition.protocols import Protocol, share_of
from spreadlab.tasks.influence.rankings import TEN
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.ties import order

# The stubborn agents of the side with priority, and those of the other.
Sides = tuple[np.ndarray, np.ndarray]


def spreaders(
    scores: Mapping[str, np.ndarray],
    pairs: Sequence[tuple[str, str]],
    protocol: Protocol,
    tie_order: np.ndarray,
) -> list[Sides]:
    """The sides of each match. Where ties are chained among the ten, `scores` must hold all ten.

    >>> scores = {"a": np.array([4, 3, 2, 1, 0]), "b": np.array([4, 0, 1, 3, 2])}
    >>> spreaders(scores, [("a", "b")], Protocol(p=0.8), np.arange(5))
    [(array([0, 1]), array([3, 4]))]
    """
    sides = {}
    among_ten = {(a, b) for a, b in pairs if a in TEN and b in TEN and a != b}
    if protocol.ties == "chained" and among_ten:
        chain = chained_orders(scores)
        sides = {pair: alternate(*both, protocol) for pair, both in chain if pair in among_ten}
    others = [(a, b) for a, b in pairs if (a, b) not in sides]
    names = {name for pair in others for name in pair}
    orders = {name: best_first(scores[name], protocol, tie_order) for name in names}
    sides |= {(a, b): alternate(orders[a], orders[b], protocol) for a, b in others}
    return [sides[a, b] for a, b in pairs]


def best_first(scores: np.ndarray, protocol: Protocol, tie_order: np.ndarray) -> np.ndarray:
    """A ranking's nodes. Outside the chain of matches, chained ties go by node number."""
    return order(scores, tie_order if protocol.ties == "random" else np.arange(len(scores)))


def top_size(n_nodes: int, protocol: Protocol) -> int:
    """How many nodes "the top pN" are."""
    size = share_of(n_nodes, protocol.p)
    return size + 1 if protocol.assignment == "as_run" else max(size, 1)


def picks_needed(n_nodes: int, protocol: Protocol) -> int:
    """How far down its order a side can get, if the other takes every node that it can."""
    return max(top_size(n_nodes, protocol), 2)


def alternate(first: np.ndarray, second: np.ndarray, protocol: Protocol) -> Sides:
    """The sides take turns at their best free node, given each one's nodes, best first."""
    n = len(first)
    size = top_size(n, protocol)
    reach, rounds = (size, size) if protocol.assignment == "as_run" else (n, max(size // 2, 1))
    picks = _take_turns(first[:reach], second[:reach], rounds, np.zeros(n, np.bool_))
    return picks[0::2], picks[1::2]


def check_size(n_nodes: int, protocol: Protocol) -> None:
    """Refuse a network on which a side would have no spreader, or nobody is left to convince."""
    size = top_size(n_nodes, protocol)
    if protocol.assignment == "as_run":
        fewest, most = size, 2 * size
    else:
        fewest = most = 2 * max(size // 2, 1)
    if most >= n_nodes:
        remedy = "a larger network" if most == 2 else "a smaller p or a larger network"
        raise InputError(
            f"{n_nodes:,} nodes are too few for p = {protocol.p:g}: up to {most:,} would be "
            f"spreaders, leaving nobody to convince; use {remedy}"
        )
    if fewest < 2:
        raise InputError(
            f"{n_nodes:,} nodes are too few for p = {protocol.p:g}: each side could pick from one "
            f"node only, which may be the same; use a p of at least 1/{n_nodes} or a larger network"
        )


@kernel
def _take_turns(
    first: np.ndarray, second: np.ndarray, rounds: int, taken: np.ndarray
) -> np.ndarray:
    """The picks in turn. A round begins only if both lists still hold a free node."""
    picks, count, i, j = np.empty(2 * rounds, np.int64), 0, 0, 0
    for _ in range(rounds):
        i, j = _next_free(first, i, taken), _next_free(second, j, taken)
        if i == len(first) or j == len(second):
            break
        picks[count], taken[first[i]] = first[i], True
        count += 1
        j = _next_free(second, j, taken)
        if j < len(second):
            picks[count], taken[second[j]] = second[j], True
            count += 1
    return picks[:count]


@inlined
def _next_free(nodes: np.ndarray, place: int, taken: np.ndarray) -> int:
    while place < len(nodes) and taken[nodes[place]]:
        place += 1
    return place
