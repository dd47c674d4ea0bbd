"""Shortest paths by direction and length, from up to 64 sources at once.

Each node has a row of distances with a lane for each source, and a link passes on the whole row in
a few vector instructions. A node whose row has improved passes it on again, so the result is
Dijkstra's to the last bit, whichever sources share a search. It is quickest if they lie close
together.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.network import Links, Network
from spreadlab.tasks.graph.search import Totals, Waves, arrive, blocks, unsigned_lists
from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.prefetch import prefetch

_LANES_A_CACHE_LINE = 8
# How many nodes before its turn a node's links are fetched from memory.
_AHEAD = 4
# The slack is this share of a typical length, plus this share of the distance so far.
_SLACK_OF_LENGTH, _SLACK_OF_DISTANCE = 0.3, 1 / 64
# A node waits just if it is due before ∞, so an overflow must not get it there.
_LATEST = 1e300
_JUST_OVER_ONE = 1 + 2.0**-52


class ShortestPaths(NamedTuple):
    """All the shortest paths from a word of sources.

    Attributes:
        nodes, words: visits, each of a node by a word of sources; the first are the sources'
            own. A source visits a node once, after all the nodes on its paths there.
        arriving: for each of `network.incoming.indices`, the sources whose paths take that link.
    """

    nodes: np.ndarray
    words: np.ndarray
    arriving: np.ndarray


def distances(links: Links, sources: np.ndarray) -> np.ndarray:
    """(sources, N) lengths of the shortest paths, or ∞. Without lengths, each link counts 1.

    >>> links = Links(np.array([0, 2, 3, 3]), np.int32([1, 2, 2]), lengths=np.array([1.0, 5, 2]))
    >>> distances(links, np.array([0, 1])).tolist()
    [[0.0, 1.0, 3.0], [inf, 0.0, 2.0]]
    """
    found = np.empty((len(sources), len(links.indptr) - 1))
    for block, part in distance_blocks(links, sources):
        found[block] = part
    return found


def distance_blocks(links: Links, sources: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Slices of `sources`, each with its rows of `distances`, for a table too large to hold."""
    for block in blocks(len(sources), "distances"):
        yield block, _transposed(_distance_rows(links, sources[block]))


def totals(network: Network, sources: np.ndarray) -> Totals:
    """The count, sum and maximum of the distances from the sources to each node."""
    if not network.weighting:
        return search.totals(network, sources, way="forward")
    sums = Totals(np.zeros(network.n_nodes, np.int64), *np.zeros((2, network.n_nodes)))
    for block in blocks(len(sources)):
        _add_to_totals(_distance_rows(network.outgoing, sources[block]), *sums)
    return sums


def shortest_paths(network: Network, sources: np.ndarray) -> ShortestPaths:
    """From at most `WORD` distinct sources. Two paths tie only if their sums are equal exactly."""
    outgoing, incoming = network.outgoing, network.incoming
    rows = _distance_rows(outgoing, sources)
    leaving, arriving = np.empty((2, len(outgoing.indices)), np.uint64)
    places = incoming.indptr[:-1].copy()
    _mark_links(*unsigned_lists(outgoing), _lengths(outgoing), rows, places, leaving, arriving)

    nodes, words, _ = Waves.with_room(len(sources), network.n_nodes)
    lists = (*unsigned_lists(outgoing), leaving, *unsigned_lists(incoming), arriving)
    count = _visit_in_order(*lists, np.array(sources, np.uint32), nodes, words)
    return ShortestPaths(nodes[:count], words[:count], arriving)


def _lengths(links: Links) -> np.ndarray:
    lengths = np.ones(len(links.indices)) if links.lengths is None else links.lengths.view()
    lengths.flags.writeable = False  # so that the kernels are compiled for one type
    return lengths


def _distance_rows(links: Links, sources: np.ndarray) -> np.ndarray:
    """(N, sources)."""
    lengths, rows = _lengths(links), aligned(len(links.indptr) - 1, len(sources))
    rows.fill(np.inf)
    rows[sources, np.arange(len(sources))] = 0
    sample = np.sort(lengths[:: len(lengths) // 200 + 1])
    slack = _SLACK_OF_LENGTH * sample[len(sample) // 2] if len(sample) else 0.0
    _relax_all(*unsigned_lists(links), lengths, np.unique(sources).astype(np.uint32), slack, rows)
    return rows


@inlined
def _onward(distance: float, length: float) -> float:
    """A link too short to change the sum must still lead farther, or paths could run in circles."""
    added, least = distance + length, distance * _JUST_OVER_ONE
    return added if added > least else least


@kernel
def _relax_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    sources: np.ndarray,
    slack: float,
    rows: np.ndarray,
) -> None:
    """Δ-stepping: the waiting nodes that are due within a slack of the first take their turn."""
    n, n_lanes = rows.shape
    due_at, own, flat = np.full(n, np.inf), np.empty(n_lanes), rows.reshape(-1)
    queue, due = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    for i, source in enumerate(sources):
        queue[i], due_at[source] = source, 0.0
    waiting = len(sources)
    while waiting:
        waiting, n_due = _take_due(due_at, slack, queue, waiting, due)
        for i in range(n_due):
            _fetch_links(indptr, indices, lengths, due[min(i + _AHEAD, n_due - 1)])
            prefetch(indptr, due[min(i + 2 * _AHEAD, n_due - 1)])
            _fetch_neighbors(indptr, indices, due[min(i + 1, n_due - 1)], flat, n_lanes)
            node = due[i]
            now, due_at[node] = due_at[node], np.inf
            for lane in range(n_lanes):
                own[lane] = rows[node, lane]
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                neighbor, length, is_nearer = indices[arc], lengths[arc], False
                for lane in range(n_lanes):
                    offered, before = _onward(own[lane], length), rows[neighbor, lane]
                    is_nearer |= offered < before
                    rows[neighbor, lane] = offered if offered < before else before
                queue[np.uint64(waiting)] = neighbor
                waiting += is_nearer & (due_at[neighbor] == np.inf)
                then = min(now + length, _LATEST) if is_nearer else np.inf
                due_at[neighbor] = min(due_at[neighbor], then)


@inlined
def _take_due(
    due_at: np.ndarray, slack: float, queue: np.ndarray, waiting: int, due: np.ndarray
) -> tuple[int, int]:
    """Move the earliest nodes from `queue` to `due`, and return how many each then holds."""
    earliest = np.inf
    for i in range(waiting):
        earliest = min(earliest, due_at[queue[i]])
    left, latest = 0, earliest * (1 + _SLACK_OF_DISTANCE) + slack
    for i in range(waiting):
        node = queue[i]
        queue[np.uint64(left)] = due[np.uint64(i - left)] = node
        left += due_at[node] > latest
    return left, waiting - left


@inlined
def _fetch_links(indptr: np.ndarray, indices: np.ndarray, lengths: np.ndarray, node: int) -> None:
    prefetch(indices, indptr[node])
    prefetch(lengths, indptr[node])


@inlined
def _fetch_neighbors(
    indptr: np.ndarray, indices: np.ndarray, node: np.uint32, flat_rows: np.ndarray, n_lanes: int
) -> None:
    for arc in range(indptr[node], indptr[node + np.uint32(1)]):
        for lane in range(0, n_lanes, _LANES_A_CACHE_LINE):
            prefetch(flat_rows, indices[arc] * n_lanes + lane)


@kernel
def _mark_links(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    leaving: np.ndarray,
    arriving: np.ndarray,
) -> None:
    """Give each link a word of the lanes in which it ends a shortest path, in both of its lists."""
    n, n_lanes = rows.shape
    flat = rows.reshape(-1)
    for node in range(n):
        _fetch_neighbors(indptr, indices, np.uint32(min(node + 1, n - 1)), flat, n_lanes)
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor, length, word = indices[arc], lengths[arc], np.uint64(0)
            for lane in range(np.uint64(n_lanes)):
                word |= np.uint64(_onward(rows[node, lane], length) == rows[neighbor, lane]) << lane
            leaving[arc] = arriving[places[neighbor]] = word
            places[neighbor] += 1


@kernel
def _visit_in_order(
    out_indptr: np.ndarray,
    out_indices: np.ndarray,
    leaving: np.ndarray,
    in_indptr: np.ndarray,
    in_indices: np.ndarray,
    arriving: np.ndarray,
    sources: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
) -> int:
    """Kahn's topological sort, a bit for each source. Returns the number of visits."""
    n = len(in_indptr) - 1
    done, called = np.zeros(n, np.uint64), np.zeros(n, np.uint64)
    tied, turn, queue = _lanes_with_ties(in_indptr, arriving), sources, np.empty(n + 1, np.uint32)
    count = 0
    while len(turn):
        waiting = 0
        for node in turn:
            if count < len(sources):
                word = np.uint64(1) << np.uint64(count)
            else:
                word = np.uint64(called[node])
                called[node] = 0
            if word & tied[node]:
                for arc in range(in_indptr[node], in_indptr[node + np.uint32(1)]):
                    word &= ~arriving[arc] | done[in_indices[arc]]
            nodes[np.uint64(count)], words[np.uint64(count)] = node, word
            count += word != 0
            done[node] |= word
            for arc in range(out_indptr[node], out_indptr[node + np.uint32(1)]):
                waiting = arrive(out_indices[arc], word & leaving[arc], called, queue, waiting)
        turn = queue[:waiting].copy()
    return count


@inlined
def _lanes_with_ties(in_indptr: np.ndarray, arriving: np.ndarray) -> np.ndarray:
    """For each node, the sources whose shortest paths reach it by more than one link."""
    tied = np.zeros(len(in_indptr) - 1, np.uint64)
    for node in range(len(tied)):
        once = np.uint64(0)
        for arc in range(in_indptr[node], in_indptr[node + 1]):
            tied[node] |= once & arriving[arc]
            once |= arriving[arc]
    return tied


@kernel
def _transposed(rows: np.ndarray) -> np.ndarray:
    """A few rows at a time, which NumPy's copy does not do."""
    n, n_lanes = rows.shape
    columns = np.empty((n_lanes, n))
    for first in range(0, n, 32):
        for lane in range(n_lanes):
            for node in range(np.uint64(first), np.uint64(min(first + 32, n))):
                columns[lane, node] = rows[node, lane]
    return columns


@kernel
def _add_to_totals(
    rows: np.ndarray, reached: np.ndarray, total: np.ndarray, farthest: np.ndarray
) -> None:
    for node in range(len(rows)):
        count, length, most = 0, 0.0, farthest[node]
        for distance in rows[node]:
            if distance < np.inf:
                count, length, most = count + 1, length + distance, max(most, distance)
        reached[node] += count
        total[node] += length
        farthest[node] = most
