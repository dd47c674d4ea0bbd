"""Direction and weights for a network whose links have been changed."""

from dataclasses import replace

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.links import simplified
from spreadlab.tasks.graph.network import Arcs, Asked, Network
from spreadlab.tasks.graph.pairs import linked_pairs, pair_numbers


def with_links_of(network: Network, changed: Network, rng: np.random.Generator) -> Network:
    """`changed`, which has the nodes of `network`, with that one's direction, weights and reading.

    A pair that stays linked keeps its links. A new pair copies those of a uniformly drawn old one,
    either way round. What `changed` itself says of direction or weights stands.
    """
    if network.given is None or (network.is_plain and not _says_more_than_pairs(network)):
        return changed if changed.given is None else replace(changed, given=None)
    old, own = network.arcs, changed.arcs
    if not own.directed and (network.directed or not changed.has_weights):
        return replace(changed, given=_on_pairs(network, changed, rng), asked=network.asked)
    arcs = _with_missing_weights(network, own, rng)._replace(declared=old.declared)
    return replace(changed, given=arcs, asked=Asked()).read_as(*network.asked)


def _says_more_than_pairs(network: Network) -> bool:
    return network.has_weights or network.arcs.declared


def _on_pairs(network: Network, changed: Network, rng: np.random.Generator) -> Arcs:
    arcs, old_pairs = network.arcs, linked_pairs(network)
    arcs = arcs.take(arcs.tails != arcs.heads)
    lower, higher = np.minimum(arcs.tails, arcs.heads), np.maximum(arcs.tails, arcs.heads)
    pair_of_arc = pair_numbers(network.n_nodes, lower, higher)

    models = linked_pairs(changed)
    is_new = ~np.isin(models, old_pairs, assume_unique=True)
    if is_new.any() and not len(old_pairs):
        raise InputError("a network without links has no direction or weights to give new ones")
    models[is_new] = rng.choice(old_pairs, is_new.sum())
    is_turned = is_new & (rng.random(len(models)) < 0.5)

    # Each pair gets a copy of its model's run of arcs.
    by_pair = np.argsort(pair_of_arc, kind="stable")
    starts, stops = (pair_of_arc[by_pair].searchsorted(models, side) for side in ("left", "right"))
    pair = np.repeat(np.arange(len(models)), stops - starts)
    copies = arcs.take(by_pair[np.arange(len(pair)) + (stops - np.cumsum(stops - starts))[pair]])
    is_downward = ((copies.tails > copies.heads) ^ is_turned[pair]).astype(np.intp)
    ends = changed.edges
    return copies._replace(tails=ends[pair, is_downward], heads=ends[pair, 1 - is_downward])


def _with_missing_weights(network: Network, own: Arcs, rng: np.random.Generator) -> Arcs:
    """A link without a weight gets the one that it had, or else that of a drawn link."""
    old = network.arcs
    if old.weights is None and not network.weighting:
        return own
    weights = np.full(len(own.tails), np.nan) if own.weights is None else own.weights.astype(float)
    missing = own.take(np.isnan(weights))
    if len(missing.tails):
        meaning, both_ways = network.weighting or "strength", not (own.directed and old.directed)
        links = simplified(network.n_nodes, old, meaning, both_ways=both_ways)
        matrix = links.to_scipy(links.lengths if meaning == "length" else links.strengths)
        known = matrix[missing.tails, missing.heads]
        drawn = rng.choice(matrix.data, len(known))
        weights[np.isnan(weights)] = np.where(known != 0, known, drawn)
    return own._replace(weights=weights)
