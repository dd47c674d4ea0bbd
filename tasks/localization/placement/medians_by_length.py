"""The two searches of greedy k-median where links have lengths: Dijkstra's, cut short."""

import heapq

import numpy as np

from spreadlab.tasks.jit.compiled import kernel


@kernel
def come_nearer(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    start: int,
    distances: np.ndarray,
    moved: np.ndarray,
    before: np.ndarray,
    radius: float = np.inf,
) -> int:
    """Lower `distances` to those from `start` that are within the radius.

    Lists the nodes that came nearer, with their old distances, and returns how many.
    """
    heap, count = [(0.0, np.int32(start))], 0
    while heap:
        distance, node = heapq.heappop(heap)
        if distance >= distances[node] and count:
            continue
        moved[count], before[count], distances[node] = node, distances[node], distance
        count += 1
        for arc in range(indptr[node], indptr[node + 1]):
            if distance + lengths[arc] < min(distances[indices[arc]], radius):
                heapq.heappush(heap, (distance + lengths[arc], indices[arc]))
    return count


@kernel
def update_gains(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    depths: np.ndarray,
    ball: np.ndarray,
    nodes: np.ndarray,
    before: np.ndarray,
    distances: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Replace what each node added to the gains around it, at its distance `before`."""
    unused = np.empty(len(ball))
    for i, node in enumerate(nodes):
        radius = max(before[i], distances[node])
        for member in ball[
            : come_nearer(indptr, indices, lengths, node, depths, ball, unused, radius)
        ]:
            depth, depths[member] = depths[member], np.inf
            gains[member] += max(distances[node] - depth, 0) - max(before[i] - depth, 0)
