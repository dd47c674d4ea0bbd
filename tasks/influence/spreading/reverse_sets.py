"""Reverse-reachable sets: for one node in one run, the nodes that would have reached it.

The share of these sets that some spreaders touch is the share of the network that they reach
(Borgs, Brautbar, Chayes and Lucier, 2014).

A coin for each link would be slow. Instead the links into a node are laid end to end, each as wide
as its hazard −ln(1 − chance), a Poisson number of darts is thrown, and the links hit are live. If
at most one can be live, each is as wide as its chance, and there is one dart.

A *sample* is one uint32 array of set after set. An entry is a node, with flags in its highest bits.
"""

import math
from collections.abc import Iterator

import numpy as np

from spreadlab.tasks.influence.spreading.live_links import CERTAIN, random_word
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.prefetch import prefetch

# The first of its set; a root, or with a live link to it; in a set of more than `SMALL` nodes.
FIRST, DIRECT, LARGE = 1 << 31, 1 << 30, 1 << 29
NODE, SMALL = LARGE - 1, 64

_LANES, _STRIDE = 32, 16
# Darts come in volleys of this mean, so that one table serves all nodes. The surplus falls wide.
_VOLLEY, _MOST_DARTS = 1.4, 16
_POISSON = np.cumsum([_VOLLEY**darts / math.factorial(darts) for darts in range(_MOST_DARTS)])
_AT_MOST = (_POISSON / _POISSON[-1] * (CERTAIN - 1)).astype(np.uint32)
# A node's links, how many volleys they get (0: one dart), and how wide these fall, in mean links.
_BOARD = np.dtype([("first", "u4"), ("links", "u4"), ("volleys", "u4"), ("span", "f4")])


class Sampler:
    """Draws the sets of one contagion, each in a run of its own."""

    def __init__(self, contagion: Contagion) -> None:
        links, chances = contagion.network.incoming, contagion.chances
        self.n_nodes = n = contagion.network.n_nodes
        owners, one_dart = links.owners, (links.degrees < 2) | contagion.exclusive
        widths = np.where(one_dart[owners], chances, -np.log1p(-chances.clip(0, 1 - 1 / CERTAIN)))
        total = np.maximum(np.bincount(owners, widths, n), 1 / CERTAIN)
        volleys, scale = np.ceil(total / _VOLLEY) * ~one_dart, links.degrees / total
        span = np.where(one_dart, 1, volleys * _VOLLEY) * scale
        boards = np.rec.fromarrays([links.indptr[:-1], links.degrees, volleys, span], _BOARD)
        aliases = (
            None if links.strengths is None else _aliases(links.indptr, widths * scale[owners])
        )
        self._links = np.asarray(boards), links.indices.view(np.uint32), aliases, int(volleys.max())

    def pieces(self, rate: float, limit: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """`rate` sets from each node, on average if it is a fraction, cut off at `limit` nodes.

        Each piece overwrites the last, since fresh memory would cost more than the search.
        """
        first, last = 0, int(rate * self.n_nodes + rng.random())
        room = np.empty(2**20 + (_LANES + 2) * self.n_nodes, np.uint32)
        while first < last:
            key = rng.integers(2**64, dtype=np.uint64)
            first, entries = _searches(*self._links, first, last, rate, limit, key, room)
            yield room[:entries]

    def sample(self, rate: float, limit: int, rng: np.random.Generator) -> np.ndarray:
        return np.frombuffer(bytearray().join(map(bytes, self.pieces(rate, limit, rng))), np.uint32)


@kernel
def _aliases(indptr: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Walker's aliases, by which links of mean width 1 can all be hit alike.

    (links, 3): a link, the wider one that it passes darts on to, and its chance to keep one.
    """
    aliases = np.empty((len(widths), 3), np.uint32)
    for link in range(len(widths)):
        aliases[link, 0], aliases[link, 1], aliases[link, 2] = link, link, 0
    for node in range(len(indptr) - 1):
        wide, last = indptr[node], indptr[node + 1]
        for link in range(wide, last):
            while widths[link] < 1 and aliases[link, 1] == link and wide < last:
                if widths[wide] < 1:
                    wide += 1
                    continue
                aliases[link, 1], aliases[link, 2] = wide, int(max(widths[link], 0) * CERTAIN)
                widths[wide], link = widths[wide] - (1 - widths[link]), wide
    return aliases


@kernel
def _searches(
    boards: np.ndarray,
    sources: np.ndarray,
    aliases: np.ndarray | None,
    most_volleys: int,
    started: int,
    wanted: int,
    rate: float,
    limit: int,
    key: np.uint64,
    sample: np.ndarray,
) -> tuple[int, int]:
    """Searches backwards while `sample` has room. Gives the next set's number, and the entries.

    Each step waits for memory, so several searches take it together: a *lane* each, with a bit of
    `seen`. A round takes one node of each lane, or more of a large set, in loops with few branches.
    """
    n, one = len(boards), np.uint64(1)
    queues, seen = np.empty((_LANES, n + 1), np.uint32), np.zeros(n, np.uint32)
    done, found, direct = np.zeros((3, _LANES), np.uint64)
    room = _LANES * _STRIDE * _MOST_DARTS * (most_volleys + 1)
    hits, lanes = np.empty(room, np.uint32), np.empty(room, np.uint32)
    thrown = np.empty(room, np.uint64)
    finished, filled = started, 0
    while finished < wanted:
        n_darts = n_hits = np.uint64(0)
        for lane in range(np.uint64(_LANES)):
            size = found[lane]
            direct[lane] = size if done[lane] == one else direct[lane]
            if done[lane] == size or np.int64(size) >= limit:
                if size:
                    for place in range(size):
                        flags = DIRECT * (place < direct[lane]) | LARGE * (size > SMALL)
                        sample[np.uint64(filled) + place] = queues[lane, place] | flags
                        seen[queues[lane, place]] ^= 1 << lane
                    sample[filled] |= FIRST
                    filled, finished = filled + min(int(np.int64(size)), limit), finished + 1
                    wanted = started if filled + _LANES * n > len(sample) else wanted
                done[lane] = found[lane] = 0
                if started == wanted:
                    continue
                key, share = key + one, np.uint32(random_word(key)) / CERTAIN
                root = min(int((started + share * min(rate * n - started, 1)) / rate), n - 1)
                queues[lane, 0], found[lane], started = root, 1, started + 1
                seen[root] |= 1 << lane
            first = done[lane]
            done[lane] = min(first + np.uint64(_STRIDE if size > SMALL else 1), found[lane])
            for place in range(first, done[lane]):
                node = queues[lane, place]
                prefetch(boards, queues[lane, min(place + np.uint64(_STRIDE), found[lane] - one)])
                for _ in range(max(boards[node].volleys, 1)):
                    key, draw, darts = key + one, np.uint32(random_word(key)), np.uint64(0)
                    for dart in range(np.uint64(_MOST_DARTS)):
                        thrown[n_darts + dart] = np.uint64(node) * np.uint64(_LANES) + lane
                        darts += np.uint64(draw > _AT_MOST[dart])
                    n_darts += darts if boards[node].volleys else one
        for dart in range(n_darts):
            target, lanes[n_hits] = divmod(thrown[dart], np.uint64(_LANES))
            board, key, draw = boards[target], key + one, np.uint32(random_word(key))
            point = draw / CERTAIN * board.span
            hits[n_hits] = link = board.first + np.uint32(point)
            prefetch(sources, link)
            if aliases is not None:
                prefetch(aliases, link)
            n_hits += np.uint64(point < board.links)
        for hit in range(n_hits):
            link = hits[hit]
            if aliases is not None:
                key, passed_on = key + one, np.uint32(random_word(key)) >= aliases[link, 2]
                link = aliases[link, np.uint64(passed_on)]
            hits[hit] = source = sources[link]
            prefetch(seen, source)
            prefetch(boards, source)
        for hit in range(n_hits):
            source, of = hits[hit], lanes[hit]
            queues[of, found[of]] = source
            found[of] += np.uint64(not seen[source] >> of & 1)
            seen[source] |= 1 << of
    return finished, filled
