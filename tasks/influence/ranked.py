"""What a ranking or a picker makes of one network."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.ties import order


class Ranked(NamedTuple):
    """A score for every node, or else the numbers of some nodes, the first pick first."""

    scores: np.ndarray | None = None
    picks: np.ndarray | None = None

    def top(self, k: int, tie_order: np.ndarray) -> np.ndarray:
        return order(self.as_scores(len(tie_order)), tie_order)[:k]

    def as_scores(self, n_nodes: int) -> np.ndarray:
        """Scores that give the same order. Nodes that were not picked tie for the last place.

        >>> Ranked(picks=np.array([2, 0])).as_scores(4).tolist()
        [1.0, 0.0, 2.0, 0.0]
        """
        if self.picks is None:
            assert self.scores is not None
            return self.scores
        scores = np.zeros(n_nodes)
        scores[self.picks] = np.arange(len(self.picks), 0, -1)
        return scores
