"""Betweenness: Topîrceanu's equation 7, as a share of the pairs of other nodes.

This is Brandes's algorithm for `WIDTH` sources at once. Each node has a row with a lane for each
source, and a link passes on all the lanes for which it lies on a shortest path in one go.
"""

from collections.abc import Iterable
from math import ldexp

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD, Waves, search, unsigned_lists
from spreadlab.tasks.influence.rankings.betweenness_by_length import dependencies_by_length
from spreadlab.tasks.influence.rankings.folding import Folded, fold
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.lanes import WIDTH, Lanes, at_least, bits, load, store, truths, where

_MANY_NEIGHBORS = 24
# Counts of paths up to this, and their reciprocals, keep their precision in a float64.
_MOST_PATHS = 1e290
# A search on its own carries this many bits to the exponent whenever a count outgrows them.
_CARRY = 512


def _parts(network: Network) -> list[range]:
    return fold(network).parts(5e6 if network.weighting else 1.5e7)


def _core_dependencies(network: Network, part: range) -> np.ndarray:
    """How many ordered pairs each core node lies between, of those that start at these sources."""
    folded = fold(network)
    core, sources = folded.around(part)
    if core.weighting:
        return dependencies_by_length(core, sources)
    sizes = folded.sizes[core.labels].astype(np.float64)
    outgoing, incoming = unsigned_lists(core.outgoing), unsigned_lists(core.incoming)
    rows, between = aligned(2, len(sizes), WIDTH)
    rows[:], between[:] = 1, 0
    for start in range(0, len(sources), WIDTH):
        if start % WORD == 0:
            waves = search(core, sources[start : start + WORD], "forward")
        some, own = sources[start : start + WIDTH], _waves_of(waves, start % WORD)
        # On a ring, no two searches are ever at one node at the same step.
        share_little = len(own.nodes) > 0.8 * WIDTH * core.n_nodes
        if share_little or not _count_paths(*incoming, some, *own, rows):
            return between.sum(axis=1) + _source_by_source(*outgoing, sources[start:], sizes)
        _add_dependencies(*outgoing, some, *own, rows, sizes, between)
    return between.sum(axis=1)


def _betweenness(network: Network, core_dependencies: Iterable[np.ndarray]) -> np.ndarray:
    folded, n = fold(network), network.n_nodes
    between = _pairs_through_trees(folded)
    folded.add_up(_parts(network), core_dependencies, between)
    return between / max((n - 1) * (n - 2), 1)


BETWEENNESS = Split("betweenness", _parts, _core_dependencies, _betweenness)


def _pairs_through_trees(folded: Folded) -> np.ndarray:
    """Ordered pairs with their ends on different sides of a node: its children's, and the rest."""
    sizes, others = folded.sizes, folded.component_sizes - 1
    same_side = (folded.component_sizes - sizes) ** 2
    np.add.at(same_side, folded.parents, sizes[folded.children] ** 2)
    return (others**2 - same_side).astype(np.float64)


def _waves_of(waves: Waves, first: int) -> Waves:
    """Those of `WIDTH` of a search's sources."""
    own = Waves(*map(np.empty_like, waves))
    return own.first(_keep_lanes(*waves, first, *own))


@kernel
def _keep_lanes(
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    first: int,
    own_nodes: np.ndarray,
    own_words: np.ndarray,
    own_starts: np.ndarray,
) -> int:
    own_starts[0] = count = 0
    for distance in range(len(starts) - 1):
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            word = np.uint16(words[i] >> np.uint64(first))
            own_nodes[np.uint64(count)], own_words[np.uint64(count)] = nodes[i], word
            count += word != 0
        own_starts[distance + 1] = count
    return len(starts) - 1


@kernel
def _count_paths(
    indptr: np.ndarray,
    indices: np.ndarray,
    sources: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
) -> bool:
    """Outwards: fill the rows with σ, the number of shortest paths. Returns whether all fit."""
    nearer, linked = np.zeros(len(rows), np.uint16), np.empty(len(rows), np.uint32)
    most = zeros = load(np.zeros((1, WIDTH)), 0)
    for lane, source in enumerate(sources):
        rows[source, lane] = 1
    for distance in range(1, len(starts) - 1):
        _flip(nearer, nodes, words, starts, distance - 1)
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            node, word = nodes[i], words[i]
            paths = _sum_neighbors(indptr, indices, node, word, nearer, rows, linked, zeros)
            store(rows, node, where(truths(word), paths, load(rows, node)))
            most = at_least(most, paths)
        _flip(nearer, nodes, words, starts, distance - 1)
    return not bits(most > _MOST_PATHS)


@kernel
def _add_dependencies(
    indptr: np.ndarray,
    indices: np.ndarray,
    sources: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    between: np.ndarray,
) -> None:
    """Inwards: δ is σ times the sum of (size + δ) / σ over the further neighbours.

    That quotient takes σ's place in the row as soon as σ has been used.
    """
    further, linked = np.zeros(len(rows), np.uint16), np.empty(len(rows), np.uint32)
    table = np.zeros((2, WIDTH))
    for lane, source in enumerate(sources):
        table[1, lane] = sizes[source]
    zeros, source_sizes, last = load(table, 0), load(table, 1), len(starts) - 2
    for distance in range(last, 0, -1):
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            node, word = nodes[i], words[i]
            total = _sum_neighbors(indptr, indices, node, word, further, rows, linked, zeros)
            paths = load(rows, node)
            store(between, node, load(between, node) + source_sizes * (paths * total))
            store(rows, node, where(truths(word), sizes[node] / paths + total, paths))
        if distance < last:
            _flip(further, nodes, words, starts, distance + 1)
        _flip(further, nodes, words, starts, distance)


@inlined
def _sum_neighbors(
    indptr: np.ndarray,
    indices: np.ndarray,
    node: np.uint32,
    word: np.uint64,
    wave: np.ndarray,
    rows: np.ndarray,
    linked: np.ndarray,
    total: Lanes,
) -> Lanes:
    """In each lane of `word`, add the rows of the neighbours that are in the wave.

    Of many neighbours most are not, so the others are first listed in `linked`.
    """
    first, last, count = indptr[node], indptr[node + np.uint32(1)], np.uint64(0)
    middle = last if last - first > _MANY_NEIGHBORS else first
    for arc in range(first, middle):
        linked[count] = indices[arc]
        count += np.uint64(word & wave[indices[arc]] != 0)
    for i in range(count):
        total = total + where(truths(word & wave[linked[i]]), load(rows, linked[i]), 0.0)
    for arc in range(middle, last):
        total = total + where(truths(word & wave[indices[arc]]), load(rows, indices[arc]), 0.0)
    return total


@inlined
def _flip(
    wave: np.ndarray, nodes: np.ndarray, words: np.ndarray, starts: np.ndarray, distance: int
) -> None:
    """Enter the words of one distance in a table by node, or take them out again."""
    for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
        wave[nodes[i]] ^= words[i]


@kernel
def _source_by_source(
    indptr: np.ndarray, indices: np.ndarray, sources: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The same two passes, with σ as paths × 2^exponent: it passes 1e308 on a 520 × 520 grid."""
    n, unreached, between = len(sizes), len(sizes) + 1, np.zeros(len(sizes))
    distance, queue = np.full(n, unreached, np.int32), np.empty(n, np.uint32)
    paths, exponent, quotient = np.empty(n), np.empty(n, np.int32), np.empty(n)
    for source in sources:
        queue[0], distance[source], paths[source], exponent[source] = source, 0, 1.0, 0
        front, end = 0, 1
        while front < end:
            node = queue[np.uint64(front)]
            front += 1
            if paths[node] > 2.0**_CARRY:
                paths[node], exponent[node] = paths[node] / 2.0**_CARRY, exponent[node] + _CARRY
            step, own, scale = distance[node] + 1, paths[node], exponent[node]
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                onward = indices[arc]
                if distance[onward] == unreached:
                    distance[onward], paths[onward], exponent[onward] = step, own, scale
                    queue[np.uint64(end)] = onward
                    end += 1
                elif distance[onward] == step:
                    common = max(scale, exponent[onward])
                    so_far = _shifted(paths[onward], exponent[onward] - common)
                    paths[onward], exponent[onward] = so_far + _shifted(own, scale - common), common
        for place in range(end - 1, 0, -1):
            node, total = queue[np.uint64(place)], 0.0
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                onward = indices[arc]
                if distance[onward] > distance[node]:
                    total += _shifted(quotient[onward], exponent[node] - exponent[onward])
            quotient[node] = sizes[node] / paths[node] + total
            between[node] += sizes[source] * paths[node] * total
        for place in range(np.uint64(end)):
            distance[queue[place]] = unreached
    return between


@inlined
def _shifted(value: float, exponent: int) -> float:
    return ldexp(value, exponent) if exponent else value
