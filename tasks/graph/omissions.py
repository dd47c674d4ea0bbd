"""What a network's reading leaves out of what was given, and when that is too much."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from spreadlab.tasks.errors import InputError, counted, option
from spreadlab.tasks.graph.links import fault_in_weights
from spreadlab.tasks.graph.network import Network

_NEARLY_COMPLETE = 0.75
# Below this size, a network is often complete by chance.
_FEWEST_NODES = 8

_left_open = ContextVar("left open", default=False)


@contextmanager
def left_open() -> Iterator[None]:
    """For a caller that settles the reading itself: `left_out` passes over what it may yet use."""
    token = _left_open.set(True)
    try:
        yield
    finally:
        _left_open.reset(token)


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
    may_use_direction, may_use_weights = (
        _left_open.get() and asked is None for asked in network.asked
    )
    may_use_weights = may_use_weights and not fault_in_weights(arcs, network.labels)
    losses = {
        "direction": arcs.directed and not (network.directed or may_use_direction),
        "weights": network.has_weights and not (network.weighting or may_use_weights),
        counted(repeats, "repeat"): repeats,
        counted(loops, "self-loop"): loops,
    }
    return [loss for loss, happened in losses.items() if happened]


def size_of(network: Network) -> str:
    return f"{counted(network.n_nodes, 'node')} and {counted(network.n_links, 'link')}"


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
            f"tell them apart. Give {option('weights', 'strength')} if more is closer, or "
            f"{option('weights', 'length')} if more is farther; {option('weights', 'ignore')} goes "
            "on without them"
        )


def forms_lacking(method: str, left_out: Collection[str], network: Network) -> str | None:
    """A line for the user, if the method leaves out a "direction" or "weights" that are in use.

    Raises:
        InputError: if that leaves it nothing to go by.
    """
    in_use = {"direction": network.directed, "weights": network.weighting}
    lost = [each for each in left_out if in_use[each]]
    if "weights" in left_out and network.asked.weights != "ignore" and only_weights_tell(network):
        raise InputError(
            f"{method} has no form with weights, and nearly every pair of nodes is linked, so only "
            "the weights tell them apart. Choose a method that uses them"
        )
    return f"{method} has no form with {' or '.join(lost)}, so it goes without." if lost else None
