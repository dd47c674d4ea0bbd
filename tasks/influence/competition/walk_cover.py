"""The picker made for the competition.

How far opinions travel, and how much more the well connected count, differs from one network to the
next. So it drafts a set under each of several guesses, and rehearses them all in real matches.
"""

from itertools import product

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition.assign import alternate
from spreadlab.tasks.influence.competition.catching import catching_walks
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.competition.tolerance import coverage, play
from spreadlab.tasks.influence.rankings.walks import pagerank
from spreadlab.tasks.streams import stream
from spreadlab.tasks.threads import in_parts
from spreadlab.tasks.ties import order

_PERSISTENCES = 0.6, 0.8, 0.9
_REHEARSALS = 6


def walk_cover(network: Network, k: int, rng: np.random.Generator | None = None) -> np.ndarray:
    """The draft whose worse result, against degree and against PageRank, is the best.

    k counts the spreaders of both sides. The rehearsals' luck is fixed, so `rng` is not used.

    >>> stars = Network.from_edges(7, np.array([0, 0, 0, 4, 4]), np.array([1, 2, 3, 5, 6]))
    >>> walk_cover(stars, 2).tolist()
    [0, 4]
    """
    candidates = drafts(network, k)
    return candidates[rehearse(network, candidates).min(axis=1).argmax()]


def drafts(network: Network, k: int) -> list[np.ndarray]:
    """For each persistence, with a node's walks numbering its degree to the power ¼, ½, ¾ or 1."""
    # Square roots, unlike powers, round alike on every CPU.
    degrees = np.maximum(network.degrees, 1.0)
    root = np.sqrt(degrees)
    starts = np.sqrt(root), root, root * np.sqrt(root), degrees
    guesses = list(product(_PERSISTENCES, starts))
    return list(in_parts(lambda guess: catching_walks(network, k, *guess), guesses, "drafts"))


def rehearse(network: Network, candidates: list[np.ndarray]) -> np.ndarray:
    """(candidates, 2): the mean coverage against degree and PageRank, over both priorities."""
    n = network.n_nodes
    protocol = Protocol(p=len(candidates[0]) / n)
    ours = [np.concatenate([picks, np.setdiff1d(np.arange(n), picks)]) for picks in candidates]
    partners = network.outgoing.degrees, pagerank(network)

    def won(rehearsal: int) -> np.ndarray:
        rng = stream("rehearsal", rehearsal)
        tie_order = rng.permutation(n)
        pairs = product(ours, [order(scores, tie_order) for scores in partners])
        sides = [alternate(*turns, protocol) for pair in pairs for turns in (pair, pair[::-1])]
        first_sides = coverage(play(network, sides, protocol, rng)).reshape(len(ours), -1, 2)
        return (first_sides[..., 0] + 100 - first_sides[..., 1]) / 2

    return np.divide(sum(in_parts(won, range(_REHEARSALS), "rehearsals")), _REHEARSALS)
