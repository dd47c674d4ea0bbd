"""Outbreaks where links are live one way: how many nodes each node can reach.

Nodes of one strong component reach the same nodes, and the components form an acyclic graph. Most
counts follow from a child's; the others take a search, which never enters the largest outbreak.
"""

import numpy as np

from spreadlab.tasks.influence.spreading.live_links import links_in
from spreadlab.tasks.jit.compiled import kernel


@kernel
def descendant_counts(n: int, arcs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each node's descendants, itself included, summed over the runs that are `rows` of `by_run`.

    `arcs` is (links, 2), in ascending order of their first ends.
    """
    totals, buffer = np.zeros(n, np.int64), np.empty(len(arcs), np.int32)
    component, members = np.empty(n, np.int32), np.empty(n, np.int32)
    for row in rows:
        live = links_in(row, buffer)
        indptr, heads = np.zeros(n + 1, np.int32), np.empty(len(live), np.int32)
        for place, link in enumerate(live):
            indptr[arcs[link, 0] + 1] += 1
            heads[place] = arcs[link, 1]
        for node in range(n):
            indptr[node + 1] += indptr[node]
        count = _strong_components(indptr, heads, component, members)
        sizes, starts = np.zeros(count, np.int32), np.zeros(count + 1, np.int32)
        children = _condensed(indptr, heads, component, members, sizes, starts)
        counts = _counts(starts, children, sizes, int(sizes.argmax()) if n else 0)
        for node in range(n):
            totals[node] += counts[component[node]]
    return totals


@kernel
def _strong_components(
    indptr: np.ndarray, heads: np.ndarray, component: np.ndarray, members: np.ndarray
) -> int:
    """Tarjan's search. Numbers a component after all that it reaches, and lists nodes that way."""
    n = len(component)
    # `low` is 0 before a node's visit, then a height on the stack, and above all once it is done.
    low, stack = np.zeros(n, np.int32), np.empty(n + 1, np.int32)
    path, next_link = np.empty(n, np.int32), np.empty(n, np.int32)
    count = done = height = 0
    for root in range(n):
        if low[root]:
            continue
        node, link, depth, height = root, indptr[root], 0, 1
        low[node], stack[height] = height, node
        while True:
            if link < indptr[node + 1]:
                head = heads[link]
                if low[head]:
                    low[node] = min(low[node], low[head])
                    link += 1
                else:
                    path[depth], next_link[depth] = node, link
                    node, link, depth, height = head, indptr[head], depth + 1, height + 1
                    low[node], stack[height] = height, node
                continue
            if stack[low[node]] == node:
                bottom = low[node]
                for place in range(bottom, height + 1):
                    member = stack[place]
                    component[member], low[member], members[done] = count, n + 1, member
                    done += 1
                count, height = count + 1, bottom - 1
            if depth == 0:
                break
            depth -= 1
            node, link = path[depth], next_link[depth]
    return count


@kernel
def _condensed(
    indptr: np.ndarray,
    heads: np.ndarray,
    component: np.ndarray,
    members: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """The distinct children of each component. Fills `starts`, their offsets, and `sizes`."""
    children, last_parent = np.empty(len(heads), np.int32), np.full(len(sizes), -1, np.int32)
    filled = 0
    for node in members:
        parent = component[node]
        sizes[parent] += 1
        for link in range(indptr[node], indptr[node + 1]):
            child = component[heads[link]]
            if child != parent and last_parent[child] != parent:
                children[filled], last_parent[child] = child, parent
                filled += 1
        starts[parent + 1] = filled
    return children[:filled]


@kernel
def _counts(starts: np.ndarray, children: np.ndarray, sizes: np.ndarray, hub: int) -> np.ndarray:
    """What lies below the largest component, `hub`, is counted once for all that lie above it."""
    n = len(sizes)
    counts, queue, seen_from = sizes.copy(), np.empty(n, np.int32), np.full(n, -1, np.int32)
    above_hub, below_hub = np.zeros(n, np.bool_), np.zeros(n, np.bool_)
    for parent in range(n):
        first, last = starts[parent], starts[parent + 1]
        for link in range(first, last):
            above_hub[parent] |= above_hub[children[link]]
        if parent != hub and last - first < 2:
            counts[parent] += counts[children[first]] if last > first else 0
            continue
        above, queue[0], place, found = above_hub[parent], parent, 0, 1
        counts[parent] = counts[hub] if above else 0
        while place < found:
            node, place = queue[place], place + 1
            counts[parent] += sizes[node]
            for link in range(starts[node], starts[node + 1]):
                child = children[link]
                if seen_from[child] != parent and not (above and below_hub[child]):
                    queue[found], seen_from[child], found = child, parent, found + 1
        if parent == hub:
            above_hub[hub] = True
            for place in range(found):
                below_hub[queue[place]] = True
    return counts
