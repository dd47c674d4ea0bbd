"""What workers do: find each node's influence on the true network, and judge rankings by it."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spreadlab.engine.audit import CHECKSUM, checksum
from spreadlab.engine.block_jobs import Computed
from spreadlab.engine.blocks import Block
from spreadlab.storage.schema import State
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.measures import Kendall, imprecision, kendall, monotonicity
from spreadlab.tasks.influence.ranked import Ranked
from spreadlab.tasks.influence.spreading.influence import outbreak_totals
from spreadlab.tasks.influence.spreading.live_links import Batch, batches
from spreadlab.tasks.influence.spreading.models import contagion_of
from spreadlab.tasks.influence.spreading.reach import reaches
from spreadlab.tasks.streams import stream
from spreadlab.tasks.ties import order


class Outbreaks(NamedTuple):
    """How it spreads in one repeat. `key` names the graph and the repeat, and not the model.

    So each model and rate meets the same random numbers, and curves along them are smooth.
    """

    model: dict[str, Any]
    runs: int
    key: tuple[Any, ...]

    def batches(self, estimate: int) -> list[Batch]:
        return batches(self.runs, stream("influence", *self.key, estimate))

    def tie_order(self, network: Network) -> np.ndarray:
        return stream("ties", *self.key).permutation(network.n_nodes)


class Truth(NamedTuple):
    """`best` is the order by a second estimate of the influences, which `ceiling` compares."""

    outbreaks: Outbreaks
    influences: np.ndarray
    best: np.ndarray
    ceiling: Kendall


def spread(network: Network, outbreaks: Outbreaks, part: slice) -> np.ndarray:
    """(2, N): each node's outbreaks added up, over a part of either estimate's batches."""
    contagion = contagion_of(network, **outbreaks.model)
    return np.array([outbreak_totals(contagion, outbreaks.batches(each)[part]) for each in (0, 1)])


def find_truth(network: Network, outbreaks: Outbreaks, *parts: np.ndarray) -> Truth:
    first, second = np.divide(sum(parts), outbreaks.runs)
    best = order(second, outbreaks.tie_order(network))
    return Truth(outbreaks, first, best, kendall(first, second))


class Entered(NamedTuple):
    """What a ranking gave for one result of a block."""

    position: tuple[int, ...]
    ranked: Ranked
    k: int


def judge(
    network: Network, block: Block, cases: Sequence[tuple[Truth, Sequence[Entered]]]
) -> Computed:
    started, variables = time.perf_counter(), block.table.blank(block.wanted.shape)
    for truth, entries in cases:
        outbreaks, tie_order = truth.outbreaks, truth.outbreaks.tie_order(network)
        # A ranking's scores serve for all its k, and are sorted and measured once.
        distinct = {id(each.ranked): each.ranked for each in entries}
        orders = {key: each.top(network.n_nodes, tie_order) for key, each in distinct.items()}
        of_whole = {key: _of_whole(each, truth) for key, each in distinct.items()}
        tops = [orders[id(each.ranked)][: each.k] for each in entries]
        for entry, top, reach in zip(
            entries, tops, _reaches(network, outbreaks, tops), strict=True
        ):
            lack = imprecision(top, truth.best[: entry.k], truth.influences)[-1]
            found = {"reach": reach, "imprecision": lack, "state": State.DONE}
            for name, value in (found | of_whole[id(entry.ranked)]).items():
                variables[name][entry.position[: variables[name].ndim]] = value
    return Computed(variables, seconds=time.perf_counter() - started)


def _of_whole(ranked: Ranked, truth: Truth) -> dict[str, Any]:
    found = {
        "ceiling": truth.ceiling.b,
        "ceiling_a": truth.ceiling.a,
        "chance": truth.outbreaks.model.get("infection", np.nan),
        CHECKSUM: checksum(ranked.as_scores(len(truth.influences))),
    }
    if ranked.scores is None:
        return found
    tau_a, tau_b = kendall(ranked.scores, truth.influences)
    return found | {
        "kendall": tau_b,
        "kendall_a": tau_a,
        "monotonicity": monotonicity(ranked.scores),
    }


def _reaches(network: Network, outbreaks: Outbreaks, tops: list[np.ndarray]) -> list[float]:
    """A set that begins a longer one is read off that one's curve."""
    longest, sizes = max(map(len, tops)), set(map(len, tops))
    orders: list[np.ndarray] = []
    row_of: dict[bytes, int] = {}
    for top in sorted(tops, key=len, reverse=True):
        if top.tobytes() not in row_of:
            row_of |= {top[:size].tobytes(): len(orders) for size in sizes}
            # A node that is given again adds nothing.
            orders.append(np.pad(top, (0, longest - len(top)), mode="edge"))
    contagion, rng = contagion_of(network, **outbreaks.model), stream("reach", *outbreaks.key)
    means = reaches(contagion, orders, outbreaks.runs, rng).mean
    return [means[row_of[top.tobytes()], len(top) - 1] for top in tops]
