"""Where to draw a network's nodes."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import UNREACHED, WORD, distances
from spreadlab.tasks.streams import stream


def layout(network: Network) -> np.ndarray:
    """(N, 2): a spatial model's own positions, or else ones that keep graph distances.

    This is pivot MDS (Brandes and Pich), which takes milliseconds where springs take minutes.
    """
    if network.positions is not None:
        return network.positions
    rng = stream("layout")
    steps = distances(network, rng.permutation(network.largest_component)[:WORD])
    steps = np.where(steps == UNREACHED, steps.max() + 1, steps)
    squares = steps.T.astype(float) ** 2
    centred = squares - squares.mean(0) - squares.mean(1, keepdims=True) + squares.mean()
    directions, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    positions = np.zeros((network.n_nodes, 2))
    positions[:, : len(lengths)] = (directions * lengths**0.5)[:, :2]
    # Nodes at equal distances from every pivot, such as a hub's leaves, would hide each other.
    return _filling_a_disc(
        positions + rng.normal(0, 0.08 * (positions.std() or 1), positions.shape)
    )


def _filling_a_disc(positions: np.ndarray) -> np.ndarray:
    """Keep each node's bearing and its order from the centre, but thin out the crowd there."""
    radii = np.linalg.norm(positions, axis=1)
    even = np.sqrt((radii.argsort().argsort() + 0.5) / len(radii))
    return positions * (even / radii)[:, np.newaxis]
