"""Shortest paths by direction and length, from `WIDTH` sources at once.

Each node has a row of distances with a lane for each source, and a link passes on the whole row in
a few vector instructions. A node whose row has improved passes it on again, so the distances are
the same whichever sources share a search. It is quickest if they lie close together.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.network import Arcs, Asked, Links, Network
from spreadlab.tasks.graph.search import Totals, blocks, unsigned_lists
from spreadlab.tasks.graph.stepping import (
    AHEAD,
    CROWDED,
    SLACK_OF_DISTANCE,
    fetch_links,
    fetch_neighbors,
    from_one,
    list_waiting,
    slack_for,
    take_due,
)
from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.lanes import WIDTH, Lanes, at_least, at_most, bits, load, store

_JUST_OVER_ONE = 1 + 2.0**-52
# Searches whose sources are so many slacks apart are seldom at a node together.
_FAR_APART = 40
_MOST_SEARCHES_FROM_HUBS = 8
_ALL_LANES = 2**WIDTH - 1
_ROWS_THAT_FIT_IN_CACHE = 20_000


def distances(links: Links, sources: np.ndarray) -> np.ndarray:
    """(sources, N) lengths of the shortest paths, or ∞. Without lengths, each link counts 1.

    >>> links = Links(np.array([0, 2, 3, 3]), np.int32([1, 2, 2]), lengths=np.array([1.0, 5, 2]))
    >>> distances(links, np.array([0, 1])).tolist()
    [[0.0, 1.0, 3.0], [inf, 0.0, 2.0]]
    """
    found = np.empty((len(sources), len(links.indptr) - 1))
    lengths = _lengths(links)
    slack = slack_for(lengths)
    alone = partial(from_one, links, lengths, slack=slack, share=SLACK_OF_DISTANCE)
    # On its own, a search would not go onward by a link too short to change the sum.
    is_exact = len(sources) > 0 and lengths.min(initial=np.inf) > lengths.sum() * 2.0**-50
    apart = is_exact and _FAR_APART * slack < np.median(alone(sources[0])[sources]) < np.inf
    for block in blocks(len(sources), "distances", WIDTH):
        some = sources[block]
        found[block] = list(map(alone, some)) if apart else _search(links, some)[0].T[: len(some)]
    return found


def distance_blocks(links: Links, sources: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Slices of `sources`, each with its rows of `distances`, for a table too large to hold."""
    for block in blocks(len(sources), "distances"):
        yield block, distances(links, sources[block])


def totals(network: Network, sources: np.ndarray) -> Totals:
    """The count, sum and maximum of the distances from the sources to each node."""
    if not network.weighting:
        return search.totals(network, sources, way="forward")
    sums = Totals(np.zeros(network.n_nodes, np.int64), *np.zeros((2, network.n_nodes)))
    for block in blocks(len(sources), size=WIDTH):
        _add_to_totals(_search(network.outgoing, sources[block])[0], *sums)
    return sums


def links_on_paths(
    network: Network, sources: np.ndarray, targets: np.ndarray | None = None
) -> np.ndarray:
    """The links on the shortest paths from at most `WIDTH` sources, by length.

    Two paths tie only if their sums are equal exactly. With `targets`, only one path to each of
    those is kept: a node is reached from the lowest-numbered one that comes just before it.

    Returns:
        Rows of a link's head, its tail, its place in `network.incoming`, and a word of the sources
        whose paths take it. For each source, the links out of a node come before those into it.
    """
    incoming, wanted = network.incoming, None
    if targets is not None:
        wanted = np.zeros(network.n_nodes, np.uint32)
        wanted[targets] = _ALL_LANES
    rows, turns = _search(network.outgoing, sources)
    return _trace_back(*unsigned_lists(incoming), _lengths(incoming), rows, turns, wanted)


def without_detours(network: Network) -> Network:
    """The same shortest paths by length, on fewer links: most of a dense network's are on none.

    A link goes if the way round by one of the strongest nodes is shorter, by more than rounding.
    """
    links, lengths = network.outgoing, _lengths(network.outgoing)
    hubs = np.argsort(-links.total_strengths, kind="stable")
    hubs = hubs[: WIDTH * np.clip(network.n_nodes // 1000, 1, _MOST_SEARCHES_FROM_HUBS)]
    is_detour, rounding = np.zeros(len(lengths), bool), 2.0**-50 * network.n_nodes * lengths.sum()
    for block in blocks(len(hubs), size=WIDTH):
        from_hubs, _ = _search(links, hubs[block])
        to_hubs = _search(network.incoming, hubs[block])[0] if network.directed else from_hubs
        is_detour |= _has_way_round(*unsigned_lists(links), lengths - rounding, to_hubs, from_hubs)
    arcs = Arcs(links.owners, links.indices, lengths, network.directed).take(~is_detour)
    arcs = arcs if network.directed else arcs.take(arcs.tails < arcs.heads)
    asked = Asked(network.directed, "length")
    return Network.from_edges(network.labels, arcs.tails, arcs.heads, given=arcs, asked=asked)


def _lengths(links: Links) -> np.ndarray:
    lengths = np.ones(len(links.indices)) if links.lengths is None else links.lengths.view()
    lengths.flags.writeable = False  # so that the kernels are compiled for one type
    return lengths


def _search(links: Links, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, WIDTH) distances, at ∞ in a lane that has no source; and the turns that nodes took."""
    lengths, rows = _lengths(links), aligned(len(links.indptr) - 1, WIDTH)
    if len(sources) > WIDTH:
        raise ValueError(f"one search takes at most {WIDTH} sources")
    starts, slack = np.array(sources, np.uint32), slack_for(lengths)
    return rows, _relax(*unsigned_lists(links), lengths, starts, slack, rows)


@inlined
def _onward(distances: Lanes, length: float) -> Lanes:
    """A link too short to change the sum must still lead farther, or paths could run in circles."""
    return at_least(distances + length, distances * _JUST_OVER_ONE)


@kernel
def _relax(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    sources: np.ndarray,
    slack: float,
    rows: np.ndarray,
) -> np.ndarray:
    """Fills the rows, and returns each turn as its node and the word of lanes that had news.

    A tie is news too, so a lane's last turn at a node follows those on all its paths there.
    """
    n = len(rows)
    rows.fill(np.inf)
    news, due_at = np.zeros(n, np.uint16), np.full(n, np.inf)
    for lane, source in enumerate(sources):
        rows[source, lane], due_at[source] = 0.0, 0.0
        news[source] |= 1 << lane
    queue, due = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    turns, n_turns, waiting = np.empty((4 * n, 2), np.uint32), 0, list_waiting(news, queue)
    while waiting:
        waiting, n_due = take_due(due_at, slack, SLACK_OF_DISTANCE, queue, waiting, due)
        is_crowded = n_due * CROWDED > 4 * n
        if n_turns + n_due > len(turns):
            turns = np.concatenate((turns, turns))
        for i in range(n_due):
            if n > _ROWS_THAT_FIT_IN_CACHE and i + AHEAD < n_due:
                fetch_links(indptr, indices, lengths, due[i + AHEAD])
                fetch_neighbors(indptr, indices, rows, due[i + AHEAD // 2])
            node = due[i]
            own, now = load(rows, node), due_at[node]
            word = news[node] & bits(own < np.inf)
            turns[n_turns + i, 0], turns[n_turns + i, 1] = node, word
            news[node], due_at[node] = 0, np.inf
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                neighbor, length = indices[arc], lengths[arc]
                offered, before = _onward(own, length), load(rows, neighbor)
                fresh, had = word & bits(offered <= before), news[neighbor]
                store(rows, neighbor, at_most(offered, before))
                news[neighbor] = had | fresh
                due_at[neighbor] = min(due_at[neighbor], now + length if fresh else np.inf)
                if not is_crowded:
                    queue[np.uint64(waiting)] = neighbor
                    waiting += (fresh != 0) & (had == 0)
        n_turns += n_due
        if is_crowded:
            waiting = list_waiting(news, queue)
    return turns[:n_turns]


@kernel
def _trace_back(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    rows: np.ndarray,
    turns: np.ndarray,
    wanted: np.ndarray | None,
) -> np.ndarray:
    """At each lane's last turn at a node, list the links by which its distance there is met."""
    room = 1
    for node in turns[:, 0]:
        room += int(indptr[node + np.uint32(1)] - indptr[node])
    links, count = np.empty((room, 4), np.uint32), np.uint64(0)
    pending = np.full(len(rows), _ALL_LANES, np.uint32)
    for turn in range(len(turns) - 1, -1, -1):
        node = turns[turn, 0]
        word = np.uint64(turns[turn, 1] & pending[node])
        pending[node] &= ~word
        if wanted is not None:
            word &= wanted[node]
        own, arc = load(rows, node), indptr[node]
        while word and arc < indptr[node + np.uint32(1)]:
            before = indices[arc]
            lanes = word & bits(_onward(load(rows, before), lengths[arc]) == own)
            links[count, 0], links[count, 1] = node, before
            links[count, 2], links[count, 3] = arc, lanes
            count += np.uint64(lanes != 0)
            arc += np.uint64(1)
            if wanted is not None:
                wanted[before] |= lanes
                word ^= lanes
    return links[:count]


@kernel
def _has_way_round(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    to_hubs: np.ndarray,
    from_hubs: np.ndarray,
) -> np.ndarray:
    found = np.empty(len(indices), np.bool_)
    for node in range(len(to_hubs)):
        for arc in range(indptr[node], indptr[node + 1]):
            found[arc] = bits(load(to_hubs, node) + load(from_hubs, indices[arc]) < lengths[arc])
    return found


@kernel
def _add_to_totals(
    rows: np.ndarray, reached: np.ndarray, total: np.ndarray, farthest: np.ndarray
) -> None:
    for node in range(len(rows)):
        count, length, most = 0, 0.0, farthest[node]
        for lane in range(WIDTH):
            distance = rows[node, lane]
            if distance < np.inf:
                count, length, most = count + 1, length + distance, max(most, distance)
        reached[node] += count
        total[node] += length
        farthest[node] = most
