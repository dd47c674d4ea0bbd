"""Outbreaks that one pass over a run's live links can count.

Each function gives every node's outbreak, summed over the runs that are `rows` of `by_run`.
`ends` is (links, 2).
"""

import numpy as np

from spreadlab.tasks.influence.spreading.live_links import links_in
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.prefetch import prefetch

_AHEAD = 16
_PARENT, _CHILDREN, _SIZE = range(3)


@kernel
def sum_components(n: int, ends: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where links are live both ways, a node's outbreak is its component.

    This is Rem's union-find. A node always points to a lower one, so one ascending pass ends it.
    """
    totals, buffer = np.zeros(n, np.int64), np.empty(len(ends), np.int32)
    lowest, sizes = np.empty(n, np.uint32), np.empty(n, np.int32)
    for row in rows:
        live = links_in(row, buffer)
        for node in range(n):
            lowest[node], sizes[node] = node, 0
        for place in range(len(live)):
            if place + 2 * _AHEAD < len(live):
                prefetch(ends, live[place + 2 * _AHEAD])
                prefetch(lowest, ends[live[place + _AHEAD], 1])
            a, b = np.uint32(ends[live[place], 0]), np.uint32(ends[live[place], 1])
            while lowest[a] != lowest[b]:
                if lowest[a] < lowest[b]:
                    a, b = b, a
                above, lowest[a] = lowest[a], lowest[b]
                a = above
        for node in range(n):
            lowest[node] = lowest[lowest[node]]
            sizes[lowest[node]] += 1
        for node in range(n):
            totals[node] += sizes[lowest[node]]
    return totals


@kernel
def sum_subtrees(n: int, ends: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where one link into each node is live, they form trees, whose roots may form a ring.

    Leaves first, each node is added to its parent, which leaves the rings. N stands for no parent.
    """
    totals, buffer = np.zeros(n, np.int64), np.empty(len(ends), np.int32)
    tree, queue = np.empty((n + 1, 3), np.uint32), np.zeros(n + 2 * _AHEAD + 1, np.uint32)
    for row in rows:
        for node in range(n + 1):
            tree[node, _PARENT], tree[node, _CHILDREN], tree[node, _SIZE] = n, 0, 1
        for link in links_in(row, buffer):
            tree[ends[link, 1], _PARENT] = ends[link, 0]
        front = back = 0
        for node in range(n + 1):
            tree[tree[node, _PARENT], _CHILDREN] += 1
        for node in range(n):
            queue[back], back = node, back + (tree[node, _CHILDREN] == 0)
        while front < back:
            prefetch(tree, queue[front + 2 * _AHEAD])
            prefetch(tree, tree[queue[front + _AHEAD], _PARENT])
            node, front = queue[front], front + 1
            parent = tree[node, _PARENT]
            tree[parent, _SIZE] += tree[node, _SIZE]
            tree[parent, _CHILDREN] -= 1
            queue[back], back = parent, back + (tree[parent, _CHILDREN] == 0)
        for node in range(n):
            prefetch(tree, tree[min(node + 4 * _AHEAD, n), _PARENT])
            if tree[node, _CHILDREN]:
                size, other = 0, node
                while tree[other, _CHILDREN]:
                    size, tree[other, _CHILDREN] = size + tree[other, _SIZE], 0
                    other = tree[other, _PARENT]
                while tree[other, _SIZE] != size:
                    tree[other, _SIZE], other = size, tree[other, _PARENT]
            totals[node] += tree[node, _SIZE]
    return totals
