"""Betweenness: Topîrceanu's equation 7, as a share of the pairs of other nodes.

This is Brandes's algorithm for a word of sources at once. Each node has a row with a lane for each
source, and a link passes on all the lanes for which it lies on a shortest path in one go.
"""

from collections.abc import Iterable
from math import ldexp

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD, search, unsigned_lists
from spreadlab.tasks.influence.rankings.betweenness_by_length import dependencies_by_length
from spreadlab.tasks.influence.rankings.folding import Folded, fold
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.bits import count_bits, lowest_bit, without_lowest_bit
from spreadlab.tasks.jit.compiled import inlined, kernel

# Up to this many lanes a link are quicker one by one than as whole rows.
_FEW_LANES = 3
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
    rows, between = aligned(len(sizes), WORD), np.zeros(len(sizes))
    for start in range(0, len(sources), WORD):
        word = sources[start : start + WORD]
        waves = search(core, word, "forward")
        # On a ring, no two searches are ever at one node at the same step.
        share_little = len(waves.nodes) > WORD // 3 * core.n_nodes
        if share_little or _count_paths(*incoming, *waves, rows) > _MOST_PATHS:
            _add_source_by_source(*outgoing, sources[start:], sizes, between)
            break
        _add_dependencies(*outgoing, *waves, rows, sizes, sizes[word], between)
    return between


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


@kernel
def _count_paths(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
) -> float:
    """Outwards: fill the rows with σ, the number of shortest paths. Returns the largest."""
    nearer, linked = np.zeros(len(rows), np.uint64), np.empty(len(rows), np.uint32)
    sums, most = np.zeros(rows.shape[1]), 1.0
    for source in range(starts[1]):
        rows[nodes[source], source] = 1
    for distance in range(1, len(starts) - 1):
        _flip(nearer, nodes, words, starts, distance - 1)
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            node, word = nodes[i], words[i]
            _sum_neighbors(indptr, indices, node, word, nearer, rows, linked, sums)
            while word:
                lane, word = lowest_bit(word), without_lowest_bit(word)
                most = max(most, sums[lane])
                rows[node, lane], sums[lane] = sums[lane], 0
        _flip(nearer, nodes, words, starts, distance - 1)
    return most


@kernel
def _add_dependencies(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    source_sizes: np.ndarray,
    between: np.ndarray,
) -> None:
    """Inwards: δ is σ times the sum of (size + δ) / σ over the further neighbours.

    That quotient takes σ's place in the row as soon as σ has been used.
    """
    further, linked = np.zeros(len(rows), np.uint64), np.empty(len(rows), np.uint32)
    sums, last = np.zeros(rows.shape[1]), len(starts) - 2
    for distance in range(last, 0, -1):
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            node, word, size, total = nodes[i], words[i], sizes[nodes[i]], 0.0
            _sum_neighbors(indptr, indices, node, word, further, rows, linked, sums)
            while word:
                lane, word = lowest_bit(word), without_lowest_bit(word)
                paths = rows[node, lane]
                total += source_sizes[lane] * paths * sums[lane]
                rows[node, lane], sums[lane] = size / paths + sums[lane], 0
            between[node] += total
        if distance < last:
            _flip(further, nodes, words, starts, distance + 1)
        _flip(further, nodes, words, starts, distance)


@inlined
def _flip(
    wave: np.ndarray, nodes: np.ndarray, words: np.ndarray, starts: np.ndarray, distance: int
) -> None:
    """Enter the words of one distance in a table by node, or take them out again."""
    for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
        wave[nodes[i]] ^= words[i]


@inlined
def _sum_neighbors(
    indptr: np.ndarray,
    indices: np.ndarray,
    node: np.uint32,
    word: np.uint64,
    wave: np.ndarray,
    rows: np.ndarray,
    linked: np.ndarray,
    sums: np.ndarray,
) -> None:
    """In each lane of `word`, add up the rows of the neighbours that are in the wave.

    Those are first listed in `linked`, without a branch, so that their rows load side by side.
    """
    count = additions = 0
    for arc in range(indptr[node], indptr[node + np.uint32(1)]):
        linked[np.uint64(count)] = neighbor = indices[arc]
        count += word & wave[neighbor] != 0
        additions += count_bits(word & wave[neighbor])
    for link in range(np.uint64(count)):
        neighbor = linked[link]
        lanes = word & wave[neighbor]
        if additions > _FEW_LANES * count:
            for lane in range(np.uint64(len(sums))):
                sums[lane] += rows[neighbor, lane] if lanes >> lane & np.uint64(1) else 0.0
        else:
            while lanes:
                sums[lowest_bit(lanes)] += rows[neighbor, lowest_bit(lanes)]
                lanes = without_lowest_bit(lanes)


@kernel
def _add_source_by_source(
    indptr: np.ndarray,
    indices: np.ndarray,
    sources: np.ndarray,
    sizes: np.ndarray,
    between: np.ndarray,
) -> None:
    """The same two passes, with σ as paths × 2^exponent: it passes 1e308 on a 520 × 520 grid."""
    n, unreached = len(sizes), len(sizes) + 1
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


@inlined
def _shifted(value: float, bits: int) -> float:
    return ldexp(value, bits) if bits else value
