"""Reverse-reachable sets: for a random node in a random run, the nodes that would have reached it.

The share of these sets that some spreaders touch is the share of the network that they reach
(Borgs, Brautbar, Chayes and Lucier, 2014). A *sample* is one uint32 array that holds, set after
set, a size and then that many nodes.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.influence.spreading.components import find_components
from spreadlab.tasks.influence.spreading.live_links import CERTAIN, incoming_lottery
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.prefetch import prefetch

Sampler = Callable[[np.random.Generator], np.ndarray]

_LEAST_ENTRIES = 2**14
_LANES = 16
# Says that the links into a node have one chance, which spares the kernels a read from memory.
_EVEN = np.empty(0)


def sampler(contagion: Contagion) -> Sampler:
    """Each call gives a sample of at least as many entries as the network has nodes.

    Where the contagion is `mutual`, a component is the set of each of its nodes, so it is kept
    once and stands for as many sets as it has nodes. A large outbreak then costs no more than any.
    """
    network, chances = contagion.network, contagion.chances
    n, links = network.n_nodes, network.incoming
    entries = max(_LEAST_ENTRIES, n)
    if contagion.mutual:
        edges, of_edges = network.edges, chances[links.owners < links.indices]
        return lambda rng: _components(n, edges, of_edges, entries // n, rng)
    if contagion.exclusive:
        cumulative = incoming_lottery(contagion).high / CERTAIN if network.weighting else _EVEN
        return lambda rng: _walks(links.indptr, links.indices, cumulative, entries, rng)
    highest = np.zeros(n)
    linked = links.degrees > 0
    highest[linked] = np.maximum.reduceat(chances, links.indptr[:-1][linked])
    hazards = -np.log1p(-np.minimum(highest, np.nextafter(1, 0)))
    kept = chances / highest[links.owners] if network.weighting else _EVEN
    return lambda rng: _searches(links.indptr, links.indices, hazards, kept, entries, rng)


@kernel
def _components(
    n: int, edges: np.ndarray, chances: np.ndarray, runs: int, rng: np.random.Generator
) -> np.ndarray:
    sample, filled = np.empty(2 * n * runs, np.uint32), 0
    lowest, sizes, places = np.empty(n, np.uint32), np.empty(n, np.int32), np.empty(n, np.int32)
    live = np.empty(len(edges), np.int32)
    for _ in range(runs):
        count = 0
        for link in range(len(edges)):
            live[count] = link
            count += rng.random() < chances[link]
        find_components(edges, live[:count], lowest, sizes)
        for node in range(n):
            if lowest[node] == node:
                sample[filled], places[node] = sizes[node], filled + 1
                filled += 1 + sizes[node]
            sample[places[lowest[node]]] = node
            places[lowest[node]] += 1
    return sample[:filled].copy()


@kernel
def _walks(
    indptr: np.ndarray,
    sources: np.ndarray,
    cumulative: np.ndarray,
    entries: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """With one live link into each node, a set is a walk backwards until it meets itself."""
    n = len(indptr) - 1
    sample, seen_in, filled = np.empty(entries + n + 1, np.uint32), np.full(n, -1, np.int32), 0
    while filled < entries:
        start, filled, node = filled, filled + 1, int(rng.random() * n)
        while seen_in[node] != start:
            sample[filled], seen_in[node] = node, start
            filled += 1
            first, last, draw = indptr[node], indptr[node + 1], rng.random()
            if first == last:
                break
            if len(cumulative):
                node = sources[first + np.searchsorted(cumulative[first : last - 1], draw)]
            else:
                node = sources[first + int(draw * (last - first))]
        sample[start] = filled - start - 1
    return sample[:filled].copy()


@kernel
def _searches(
    indptr: np.ndarray,
    sources: np.ndarray,
    hazards: np.ndarray,
    kept: np.ndarray,
    entries: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Searches backwards, jumping from one live link to the next, however many lie between.

    Each link into a node uses up that node's hazard from an exponential `wait`, and is live if the
    wait runs out. Where chances differ, the hazard is that of the highest, and a link so found is
    live with chance `kept`.

    Each step waits for memory, so several searches take turns: a *lane* each, with a bit of `seen`.
    """
    n, wait = len(indptr) - 1, rng.standard_exponential()
    sample, filled = np.empty(entries + _LANES * (n + 1), np.uint32), 0
    queues, seen = np.empty((_LANES, n + 1), np.uint32), np.zeros(n, np.uint16)
    done, found = np.zeros(_LANES, np.uint64), np.zeros(_LANES, np.uint64)
    while filled < entries or found.any():
        for lane in range(_LANES):
            if not found[lane] and filled < entries:
                root = int(rng.random() * n)
                queues[lane, 0], found[lane] = root, 1
                seen[root] |= 1 << lane
            if found[lane]:
                prefetch(sources, indptr[queues[lane, done[lane]]])
        for lane in range(_LANES):
            if not found[lane]:
                continue
            node, size = queues[lane, done[lane]], found[lane]
            link, last, hazard = indptr[node], indptr[node + np.uint32(1)], hazards[node]
            while wait < (last - link) * hazard:
                link = min(link + int(wait / hazard), last - 1)
                source, wait = np.uint32(sources[np.uint64(link)]), rng.standard_exponential()
                if not len(kept) or rng.random() < kept[link]:
                    prefetch(indptr, source)
                    prefetch(hazards, source)
                    queues[lane, size] = source
                    size += np.uint64(not seen[source] >> lane & 1)
                    seen[source] |= 1 << lane
                link += 1
            wait -= (last - link) * hazard
            done[lane], found[lane] = done[lane] + np.uint64(1), size
            if done[lane] == size:
                sample[filled], done[lane], found[lane] = size, 0, 0
                for place in range(size):
                    filled += 1
                    sample[np.uint64(filled)] = queues[lane, place]
                    seen[queues[lane, place]] ^= 1 << lane
                filled += 1
    return sample[:filled].copy()
