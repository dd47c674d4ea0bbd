"""The two searches of greedy k-median where links have lengths: Δ-stepping, cut short."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Links
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.graph.stepping import SLACK_OF_DISTANCE, slack_for, take_due
from spreadlab.tasks.jit.compiled import kernel

_WAITING, _MOVED = 1, 2


class Workspace(NamedTuple):
    """Links, and scratch space that outlasts a search, since most reach only a few nodes."""

    indptr: np.ndarray
    indices: np.ndarray
    lengths: np.ndarray
    slack: float
    flags: np.ndarray
    queue: np.ndarray
    due: np.ndarray

    @classmethod
    def along(cls, links: Links) -> "Workspace":
        assert links.lengths is not None
        flags, queues = (
            np.zeros(len(links.indptr), np.uint8),
            np.empty((2, len(links.indptr)), np.uint32),
        )
        return cls(*unsigned_lists(links), links.lengths, slack_for(links.lengths), flags, *queues)


@kernel
def come_nearer(
    workspace: Workspace,
    start: int,
    distances: np.ndarray,
    moved: np.ndarray,
    before: np.ndarray,
    radius: float = np.inf,
) -> int:
    """Lower `distances` to those from `start` that are within the radius.

    Lists the nodes that came nearer, with their old distances, and returns how many.
    """
    indptr, indices, lengths, slack, flags, queue, due = workspace
    moved[0], before[0], distances[start] = start, distances[start], 0.0
    queue[0], flags[start], waiting, count = start, _MOVED, 1, 1
    while waiting:
        waiting, n_due = take_due(distances, slack, SLACK_OF_DISTANCE, queue, waiting, due)
        for i in range(n_due):
            node = due[i]
            now, flags[node] = distances[node], _MOVED
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                neighbor, offered = indices[arc], now + lengths[arc]
                if offered < min(distances[neighbor], radius):
                    if not flags[neighbor]:
                        moved[count], before[count] = neighbor, distances[neighbor]
                        count += 1
                    queue[np.uint64(waiting)] = neighbor
                    waiting += flags[neighbor] != _WAITING
                    distances[neighbor], flags[neighbor] = offered, _WAITING
    for i in range(count):
        flags[moved[i]] = 0
    return count


@kernel
def update_gains(
    workspace: Workspace,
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
        for member in ball[: come_nearer(workspace, node, depths, ball, unused, radius)]:
            depth, depths[member] = depths[member], np.inf
            gains[member] += max(distances[node] - depth, 0) - max(before[i] - depth, 0)
