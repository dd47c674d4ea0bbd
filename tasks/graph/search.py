"""Breadth-first search, from up to 64 sources at once.

Each source owns one bit of a machine word, so one pass over the links advances all the searches by
a step. Where the searches have little in common, as on a long path, only the links at their fronts
are visited, so the work is never more than that of separate searches.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Links, Network
from spreadlab.tasks.jit.bits import count_bits, lowest_bit, without_lowest_bit
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.progress import steps

WORD = 64
UNREACHED = -1

# How a search takes the links of a directed network.
Way = Literal["either", "forward", "backward"]
_Lists = tuple[np.ndarray, np.ndarray]

# Writing to a neighbour costs about this many times as much as reading from one.
_PUSH_COST = 4
_NODES_NOT_WORTH_A_TRIAL, _NODES_THAT_FIT_IN_CACHE = 4000, 20_000

# glibc hands freed memory back to the system until it has seen one large block freed. Each search
# would then fault its buffers in again, which doubles the time of a small localization.
np.empty(16 << 20, np.uint8)


class Waves(NamedTuple):
    """Whom a search reached at each step.

    For i from `starts[d]` up to `starts[d + 1]`, `nodes[i]` is at distance d from those sources
    whose bits are set in `words[i]`. A node is listed at most once at each distance.
    """

    nodes: np.ndarray
    words: np.ndarray
    starts: np.ndarray

    @classmethod
    def with_room(cls, n_sources: int, n_nodes: int) -> "Waves":
        """Room for the worst case; memory that is never written is never taken."""
        if n_sources > WORD:
            raise ValueError(f"one search takes at most {WORD} sources")
        room = n_sources * n_nodes + 1
        starts = np.empty(n_nodes + 2, np.int64)
        return cls(np.empty(room, np.uint32), np.empty(room, np.uint64), starts)

    def first(self, count: int) -> "Waves":
        end = self.starts[count]
        return Waves(self.nodes[:end], self.words[:end], self.starts[: count + 1])


class Totals(NamedTuple):
    """For each node, over the sources that reach it (itself included, if it is one)."""

    reached: np.ndarray
    distance: np.ndarray
    farthest: np.ndarray


def search(network: Network, sources: np.ndarray, way: Way = "either") -> Waves:
    """Search from at most `WORD` sources; bit i stands for `sources[i]`."""
    waves = Waves.with_room(len(sources), network.n_nodes)
    ahead, behind = _lists(network, way)
    return waves.first(_search(*ahead, *behind, np.array(sources, np.uint32), *waves))


def blocks(n_sources: int, what: str = "searching", size: int = WORD) -> Iterator[slice]:
    """Slices that cut the sources into searches, with progress shown as `what`."""
    for start in steps(range(0, n_sources, size), what):
        yield slice(start, min(start + size, n_sources))


def distances(network: Network, sources: np.ndarray, way: Way = "either") -> np.ndarray:
    """Links from each source to each node: int32 (sources, N), or `UNREACHED`.

    >>> path = Network.from_edges(4, np.array([0, 1]), np.array([1, 2]))
    >>> distances(path, np.array([0, 1])).tolist()
    [[0, 1, 2, -1], [1, 0, 1, -1]]
    """
    found = np.full((len(sources), network.n_nodes), UNREACHED, np.int32)
    write = _faster_writer(network, sources, way)
    for block in blocks(len(sources)):
        write(network, sources[block], way, found[block])
    return found


def distance_blocks(
    network: Network, sources: np.ndarray, way: Way = "either"
) -> Iterator[tuple[slice, np.ndarray]]:
    """Slices of `sources`, each with its rows of `distances`, for a table too large to hold."""
    write = _faster_writer(network, sources, way)
    for block in blocks(len(sources), "distances"):
        found = np.full((len(sources[block]), network.n_nodes), UNREACHED, np.int32)
        write(network, sources[block], way, found)
        yield block, found


def totals(network: Network, sources: np.ndarray, way: Way = "either") -> Totals:
    """The count, sum and maximum of each node's distances to the sources, as int64 (N,).

    With every node as a source, these give closeness and eccentricity.

    >>> path = Network.from_edges(3, np.array([0, 1]), np.array([1, 2]))
    >>> totals(path, np.arange(3)).distance.tolist()
    [3, 2, 3]
    """
    sums = Totals(*np.zeros((3, network.n_nodes), np.int64))
    for block in blocks(len(sources)):
        _add_to_totals(*search(network, sources[block], way), *sums)
    return sums


def unsigned_lists(links: Network | Links) -> _Lists:
    """`indptr` and `indices` for a hot loop: numba tests every signed index for being negative."""
    return links.indptr.view(np.uint64), links.indices.view(np.uint32)


def _lists(network: Network, way: Way) -> tuple[_Lists, _Lists]:
    """The `unsigned_lists` of the links ahead of a search, and of those behind it."""
    if way == "either" or not network.directed:
        lists = unsigned_lists(network)
        return lists, lists
    forward, backward = unsigned_lists(network.outgoing), unsigned_lists(network.incoming)
    return (forward, backward) if way == "forward" else (backward, forward)


def _faster_writer(network: Network, sources: np.ndarray, way: Way) -> Callable[..., None]:
    """Searches that are seldom at a node together only crowd each other out of the cache.

    A node is visited once for each distinct distance that it has to a word's sources: try one.
    """
    if len(sources) <= 1 or network.n_nodes <= _NODES_NOT_WORTH_A_TRIAL:
        return _write_together
    probe, word = np.full((1, network.n_nodes), UNREACHED, np.int32), sources[:WORD]
    _write_one_by_one(network, word[:1], way, probe)
    share_apart = len(np.unique(probe[0, word])) / len(word)
    most = 0.9 if network.n_nodes <= _NODES_THAT_FIT_IN_CACHE else 1 / 3
    return _write_one_by_one if share_apart > most else _write_together


def _write_together(network: Network, sources: np.ndarray, way: Way, found: np.ndarray) -> None:
    _write_distances(*search(network, sources, way), found)


def _write_one_by_one(network: Network, sources: np.ndarray, way: Way, found: np.ndarray) -> None:
    ahead, _ = _lists(network, way)
    for source, row in zip(sources, found, strict=True):
        _search_alone(*ahead, np.uint32(source), row)


@kernel
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    back_indptr: np.ndarray,
    back_indices: np.ndarray,
    sources: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Fills the waves and returns their number. Each step goes the cheaper way, push or pull."""
    seen, arriving = np.zeros(len(indptr) - 1, np.uint64), np.zeros(len(indptr) - 1, np.uint64)
    everyone, end = np.uint64(0), 0
    for bit in range(len(sources)):
        word = np.uint64(1) << np.uint64(bit)
        everyone |= word
        end = _arrive(sources[bit], word, arriving, nodes, end)
    _collect(arriving, nodes[:end], words)

    depth, start, open_arcs = 0, 0, np.uint64(len(indices))
    starts[0] = 0
    while start < end:
        front, front_words, front_arcs = nodes[start:end], words[start:end], np.uint64(0)
        for i in range(len(front)):
            node = front[i]
            seen[node] |= front_words[i]
            degree = indptr[node + np.uint32(1)] - indptr[node]
            front_arcs += degree
            open_arcs -= degree * np.uint64(seen[node] == everyone)
        depth, start = depth + 1, end
        starts[depth] = start
        if _PUSH_COST * np.int64(front_arcs) < np.int64(open_arcs) + len(seen):
            end += _push(indptr, indices, front, front_words, seen, arriving, nodes[start:])
            _collect(arriving, nodes[start:end], words[start:])
        else:
            end += _pull(back_indptr, back_indices, seen, everyone, nodes[start:], words[start:])
    return depth


@inlined
def _pull(
    indptr: np.ndarray,
    indices: np.ndarray,
    seen: np.ndarray,
    everyone: np.uint64,
    nodes: np.ndarray,
    words: np.ndarray,
) -> int:
    """Every node that some search has yet to reach asks its neighbours."""
    count = 0
    for node in range(len(seen)):
        if seen[node] != everyone:
            word = np.uint64(0)
            for arc in range(indptr[node], indptr[node + 1]):
                word |= seen[indices[arc]]
            word &= ~seen[node]
            nodes[np.uint64(count)], words[np.uint64(count)] = node, word
            count += word != 0
    return count


@inlined
def _push(
    indptr: np.ndarray,
    indices: np.ndarray,
    front: np.ndarray,
    front_words: np.ndarray,
    seen: np.ndarray,
    arriving: np.ndarray,
    nodes: np.ndarray,
) -> int:
    """The nodes reached last tell their neighbours."""
    count = 0
    for i in range(len(front)):
        node, word = front[i], front_words[i]
        for arc in range(indptr[node], indptr[node + np.uint32(1)]):
            neighbor = indices[arc]
            count = _arrive(neighbor, word & ~seen[neighbor], arriving, nodes, count)
    return count


@inlined
def _arrive(
    node: np.uint32, word: np.uint64, arriving: np.ndarray, nodes: np.ndarray, count: int
) -> int:
    """List the node if these are the first searches to arrive, without a branch to mispredict."""
    before = arriving[node]
    arriving[node] = before | word
    nodes[np.uint64(count)] = node
    return count + ((before == 0) & (word != 0))


@inlined
def _collect(arriving: np.ndarray, nodes: np.ndarray, words: np.ndarray) -> None:
    for i in range(len(nodes)):
        words[i] = arriving[nodes[i]]
        arriving[nodes[i]] = 0


@kernel
def _search_alone(
    indptr: np.ndarray, indices: np.ndarray, source: np.uint32, found: np.ndarray
) -> None:
    """The textbook search, into a row of `UNREACHED`."""
    queue = np.empty(len(found), np.uint32)
    queue[0], found[source], head, tail = source, 0, np.uint64(0), np.uint64(1)
    while head < tail:
        node = queue[head]
        head += np.uint64(1)
        for arc in range(indptr[node], indptr[node + np.uint32(1)]):
            if found[indices[arc]] == UNREACHED:
                found[indices[arc]], queue[tail] = found[node] + 1, indices[arc]
                tail += np.uint64(1)


@kernel
def _write_distances(
    nodes: np.ndarray, words: np.ndarray, starts: np.ndarray, found: np.ndarray
) -> None:
    for distance in range(len(starts) - 1):
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            node, word = nodes[i], words[i]
            while word:
                found[lowest_bit(word), node] = distance
                word = without_lowest_bit(word)


@kernel
def _add_to_totals(
    nodes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    reached: np.ndarray,
    total: np.ndarray,
    farthest: np.ndarray,
) -> None:
    for distance in range(len(starts) - 1):
        for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
            node, count = nodes[i], count_bits(words[i])
            reached[node] += count
            total[node] += count * distance
            farthest[node] = max(farthest[node], distance)
