"""How far two rankings agree on the top spreaders: the paper's Figure 3."""

from collections.abc import Mapping, Sequence

import numpy as np

from spreadlab.tasks.influence.competition.assign import best_first
from spreadlab.tasks.influence.competition.protocols import Protocol, share_of


def overlaps(
    scores: Mapping[str, np.ndarray],
    pairs: Sequence[tuple[str, str]],
    tops: Sequence[float],
    protocol: Protocol,
    tie_order: np.ndarray,
) -> np.ndarray:
    """(pairs, tops): the share of one ranking's top ⌊pN⌋ (at least 1) that is in the other's.

    >>> scores = {"a": np.array([4, 3, 2, 1]), "b": np.array([4, 1, 2, 3])}
    >>> overlaps(scores, [("a", "b")], [0.25, 0.5], Protocol(), np.arange(4)).tolist()
    [[1.0, 0.5]]
    """
    names = {name for pair in pairs for name in pair}
    orders = {name: best_first(scores[name], protocol, tie_order) for name in names}
    positions = {name: np.argsort(nodes) for name, nodes in orders.items()}
    sizes = [max(share_of(len(tie_order), p), 1) for p in tops]
    return np.array(
        [[np.mean(positions[b][orders[a][:size]] < size) for size in sizes] for a, b in pairs]
    )
