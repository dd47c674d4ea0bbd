"""`replay`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spreadlab.inputs.values import whole_number
from spreadlab.kinds.competition.replay import Replay, one_plan, replays


def replay(
    network: Any,
    first: Any,
    second: Any,
    *,
    repeat: int = 0,
    target: Any = None,
    modification: Any = None,
    d_J: float = 0,
    directed: bool | None = None,
    weights: str | None = None,
    seed: int = 0,
    redraw: bool = False,
    protocol: str | Mapping[str, Any] | None = None,
    p: float | None = None,
    sweeps: int | None = None,
    polling: str | None = None,
    rule: str | None = None,
    epsilon_0: float | None = None,
    epsilon_1: float | None = None,
    assignment: str | None = None,
    ties: str | None = None,
    reading: str | None = None,
    scoring: str | None = None,
    sir_infection: float | None = None,
    sir_duration: int | None = None,
    sir_stop: float | None = None,
) -> Replay:
    """Play one of `compete`'s matches here, to see its spreaders, final opinions and course.

    Args:
        network: a name, path or graph.
        first: the ranking that picks first, in any form that `compete` takes.
        second: its opponent.
        repeat: which repeat of a contest it is.
        target: nodes whose coverage is followed too, as labels or a file of them.
        modification: how the map that the rankings see is made wrong. Default "hide".
        d_J: its Jaccard distance from the true network.
        directed: whether opinions travel only along arcs. Default: if the network declares them.
        weights: "strength" or "length", to rank and to poll by the links' weights.
        seed: the contest's seed.
        redraw: whether the contest draws a model's graph anew for each repeat.
        protocol: "fair" (the default), "stated" or "published". The options below replace its
            values, and are explained under `compete`.
        p: the share of the nodes that are spreaders.
        sweeps: the length of the match.
        polling: "simple" or "complex".
        rule: "as_run" or "stated".
        epsilon_0: the step by which tolerance falls.
        epsilon_1: the step by which it rises.
        assignment: "equal" or "as_run".
        ties: "random" or "chained".
        reading: "full" or "plain".
        scoring: no part of a match, but taken so that a contest's options can be passed on whole.
        sir_infection: likewise.
        sir_duration: likewise.
        sir_stop: likewise.

    Returns:
        The match, with `spreaders`, `opinions`, `coverage` and `target_coverage`. Nodes go by their
        labels. `sl.plot.opinions` and `sl.plot.course` draw it.

    Raises:
        InputError: for a bad setting or ranking, or several values of a setting.
        Unreachable: if the modification cannot reach `d_J`.

    Example:
        >>> match = replay({"name": "sf", "N": 200}, "degree", "random", sweeps=100)
        >>> match.opinions[match.spreaders[0]].tolist()
        [1.0, 1.0, 1.0, 1.0, 1.0]
    """
    settings = {key: value for key, value in locals().items() if value is not None}
    for key in ("network", "first", "second", "repeat"):
        settings.pop(key, None)
    repeat, pair = whole_number("repeat", repeat), {"first": first, "second": second}
    plan = one_plan(settings | {"networks": [network], "rankings": pair})
    (match,) = replays(plan, [("first", "second")], repeat)
    return replace(match, **{side: plan.chosen["ranking"][side].label for side in pair})
