"""`compete`."""

from collections.abc import Collection, Sequence
from typing import Any

import xarray as xr

from spreadlab.kinds.registry import run_of
from spreadlab.storage.store import Location


def compete(
    networks: Any,
    rankings: Any = None,
    *,
    challenger: Any = None,
    repeats: int | Sequence[int] | None = None,
    sir_runs: int | Sequence[int] | None = None,
    target: Any = None,
    modification: Any = None,
    d_J: float | Sequence[float] = 0,
    directed: bool | None = None,
    weights: str | None = None,
    seed: int = 0,
    redraw: bool = False,
    protocol: Any = None,
    p: float | Sequence[float] | None = None,
    sweeps: int | Sequence[int] | None = None,
    polling: str | Sequence[str] | None = None,
    rule: str | Sequence[str] | None = None,
    epsilon_0: float | Sequence[float] | None = None,
    epsilon_1: float | Sequence[float] | None = None,
    assignment: str | Sequence[str] | None = None,
    ties: str | Sequence[str] | None = None,
    scoring: str | Sequence[str] | None = None,
    reading: str | Sequence[str] | None = None,
    sir_infection: float | Sequence[float] | None = None,
    sir_duration: int | Sequence[int] | None = None,
    sir_stop: float | Sequence[float] | None = None,
    name: str | None = None,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
) -> xr.Dataset:
    """Play every pair of rankings with either priority, and run overlap and SIR beside it.

    A list for `modification`, `d_J`, a protocol's option, or a setting of a network or a ranking
    adds an axis of that name to the results.

    Args:
        networks: names, paths or graphs; a dict gives them labels, and can hold generators.
        rankings: a list, or a dict by label. Each is a built-in's name, with any settings as in
            `{"name": "pagerank", "damping": 0.5}`; a function that scores the nodes, or that takes
            `k` and picks so many; a Series or file of scores; or `{"nodes": [...]}`. One that
            draws from `rng` is drawn for each repeat. Default: the paper's ten.
        challenger: the label or function of the one ranking whose matches are played. If it is the
            only ranking, it meets the ten.
        repeats: how often each match is played, or a list of the repeats' numbers. Default 10.
        sir_runs: the same for the epidemics from each ranking's top nodes. Default 10.
        target: nodes whose coverage is measured too; a dict gives them by network.
        modification: how the map that the rankings see is made wrong. Default "hide".
        d_J: its Jaccard distance from the true network, on which the matches are played.
        directed: whether opinions travel only along arcs. Default: if the network declares them.
        weights: "strength" or "length", to rank and to poll by the links' weights.
        seed: which graph a model draws, and which random numbers the repeats get.
        redraw: draw a model's graph anew for each repeat, so that errors include the graph's.
        protocol: "fair" (the default), "stated" or "published", or several. Each gives a value to
            the options from `p` to `sir_stop`, which replace it if they are given.
        p: the share of the nodes that are spreaders, of both sides together.
        sweeps: the length of a match.
        polling: an agent hears one neighbour ("simple") or the mean of all ("complex").
        rule: how tolerance changes: "as_run" or "stated".
        epsilon_0: the step by which tolerance falls.
        epsilon_1: the step by which it rises.
        assignment: the sides get "equal" numbers of spreaders, or pick "as_run".
        ties: broken by a "random" order, or "chained" from one match to the next.
        scoring: performance is over "both" priorities, or where a ranking picks "second".
        reading: "full" uses the direction and weights of the network, and "plain" drops them.
        sir_infection: the chance of infecting a neighbour in one step of SIR.
        sir_duration: the steps for which a node is infectious.
        sir_stop: the recovered share at which an epidemic is stopped.
        name: the group that holds the results in the store. Default "competition".
        store: a zarr store to create, resume or extend. Without one, results stay in memory.
        client: where to run, as for `sweep`; "serial" runs in this thread.
        workers: the most cores to use. Default: all that are allowed.
        recompute: labels whose stored results are to be replaced.
        progress: whether to show a bar and the dashboard's address.

    Returns:
        `coverage` and `target_coverage`, in percent, along (network, ranking, opponent, priority,
        repeat); `overlap`; and `sir_time`, `sir_coverage` and `sir_saturation`. Its `performance`
        is the mean coverage against whichever opponents are selected. `standings` and
        `head_to_head` add errors and tests.

    Raises:
        InputError: for a bad setting, network or ranking, before any match is played; or if the
            store holds other results under the same labels.

    Example:
        >>> network = {"name": "sf", "N": 200}
        >>> cs = compete(network, ["degree", "random"], d_J=[0, 0.5], client="serial")
        >>> cs.performance.dims
        ('network', 'd_J', 'ranking')
    """
    (results,) = run_of("competition", locals()).complete().values()
    return results
