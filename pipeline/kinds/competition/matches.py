"""What workers do with one repeat's rankings: matches, overlaps and SIR runs.

All draws are keyed on the graph and the repeat, never on who takes part. Results come back along
their table's rankings, with its variables as the last axis.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition import sir, tolerance
from spreadlab.tasks.influence.competition.as_run import AS_RUN
from spreadlab.tasks.influence.competition.assign import Sides, spreaders
from spreadlab.tasks.influence.competition.overlap import overlaps
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.streams import stream

# Two rankings by their names in a `Setup`. In a match the first picks first.
Pair = tuple[str, str]


@dataclass(frozen=True)
class Setup:
    """What one repeat is played with. `key` names it and its graph; `target` holds node numbers."""

    scores: Mapping[str, np.ndarray]
    protocol: Protocol
    key: tuple[str, int, int]
    target: np.ndarray | None

    def draws(self, purpose: str) -> np.random.Generator:
        return stream(purpose, *self.key)

    def tie_order(self, network: Network) -> np.ndarray:
        return self.draws("ties").permutation(network.n_nodes)

    def sides(self, network: Network, pairs: Sequence[Pair]) -> list[Sides]:
        return spreaders(self.scores, pairs, self.protocol, self.tie_order(network))


def set_up(setup: Setup, seen: Network) -> Setup:
    """With the protocol's scores in place of the textbook's, on the map that they have `seen`."""
    names = AS_RUN.keys() & setup.scores.keys() if setup.protocol.rankings == "as_run" else ()
    as_run = {name: AS_RUN[name](seen, setup.scores[name]) for name in names}
    return replace(setup, scores={**setup.scores, **as_run})


def compete(pairs: Sequence[Pair], network: Network, setup: Setup) -> list[np.ndarray]:
    """One partition of the bag: the first side's (coverage, target coverage) in each match.

    They come as one array, which costs Dask far less than a list of pairs.
    """
    sides, draws = setup.sides(network, pairs), setup.draws("opinions")
    opinions = tolerance.play(network, sides, setup.protocol, draws)
    return [np.column_stack([tolerance.coverage(opinions, each) for each in (None, setup.target)])]


def tally(plays: np.ndarray, *partitions: list[np.ndarray]) -> np.ndarray:
    """Each match from either side. `plays` marks the pairs that the bag held."""
    first = np.full((*plays.shape, 2), np.nan)
    first[plays] = np.concatenate([covered for (covered,) in partitions])
    return np.stack([first, 100 - first.swapaxes(0, 1)], axis=2)


def overlap(
    network: Network, setup: Setup, names: np.ndarray, meets: np.ndarray, tops: Sequence[float]
) -> np.ndarray:
    """Figure 3, for the pairs that `meets` marks above its diagonal, and their mirror images."""
    shared, pairs = np.zeros((*meets.shape, len(tops))), names[np.argwhere(meets)].tolist()
    shared[meets] = overlaps(setup.scores, pairs, tops, setup.protocol, setup.tie_order(network))
    return (shared + shared.swapaxes(0, 1))[..., np.newaxis]


def epidemics(network: Network, setup: Setup, names: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Table 2: the time and coverage of each ranking that `runs`, and the saturation of all."""
    protocol, ties = setup.protocol, setup.tie_order(network)
    found = np.full((len(names), 3), sir.saturation(network, protocol, setup.draws("sir")), float)
    found[runs, :2] = [
        sir.sir(network, setup.scores[name], protocol, ties, setup.draws("sir"))
        for name in names[runs]
    ]
    return found
