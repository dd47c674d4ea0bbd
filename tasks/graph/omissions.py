"""What a network's reading leaves out of what was given, and when that is too much."""

import numpy as np

from spreadlab.tasks.errors import InputError, counted
from spreadlab.tasks.graph.network import Network

_NEARLY_COMPLETE = 0.9
# Below this size, a network is often complete by chance.
_FEWEST_NODES = 8


def left_out(network: Network) -> list[str]:
    """What was given and is not in use, in words.

    >>> from spreadlab.tasks.graph.network import Arcs
    >>> arcs = Arcs(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 1]), np.array([2.0, 1, 1, 1]))
    >>> left_out(Network.from_edges(2, arcs.tails, arcs.heads, given=arcs))
    ['direction', 'weights', '1 repeat', '1 self-loop']
    """
    if network.given is None:
        return []
    arcs = network.arcs
    repeats = 0 if network.weighting == "strength" else network.n_repeats
    loops = int(np.count_nonzero(arcs.tails == arcs.heads))
    losses = {
        "direction": arcs.directed and not network.directed,
        "weights": network.has_weights and not network.weighting,
        counted(repeats, "repeat"): repeats,
        counted(loops, "self-loop"): loops,
    }
    return [loss for loss, happened in losses.items() if happened]


def only_weights_tell(network: Network) -> bool:
    """Whether nearly every pair is linked, so that without its weights all nodes look alike."""
    n = network.n_nodes
    pairs = n * (n - 1) / (1 if network.directed else 2)
    is_dense = n >= _FEWEST_NODES and network.n_links >= _NEARLY_COMPLETE * pairs
    return is_dense and network.has_weights


def check_weights_can_go(network: Network) -> None:
    """Refuse to leave out, unasked, the weights of a network that has nothing else to tell."""
    if network.asked.weights is None and only_weights_tell(network):
        raise InputError(
            f"nearly every pair of the {network.n_nodes:,} nodes is linked, so only the weights "
            'tell them apart. Set weights to "strength" if more is closer, or to "length" if more '
            'is farther; "ignore" goes on without them'
        )
