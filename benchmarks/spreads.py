"""The spreads beyond plain SI, against EoN."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import default_rng

from benchmarks.cases import Case, Race
from benchmarks.localization import model
from spreadlab.tasks.localization.propagate import delays, sir

BETA = 0.5
# An outbreak may die out at once, so each is timed over several.
RUNS = 5


def _race(ours: Any, theirs: Any) -> Race:
    return Race(
        lambda: [ours() for _ in range(RUNS)],
        {"EoN": lambda: [theirs() for _ in range(RUNS)]},
        RUNS,
    )


def outbreak(n: int, recovery: float, scratch: Path) -> Race:
    import EoN

    network, rng = model("er", N=n)(), default_rng(0)
    graph = network.to_networkx()

    def waits(node: int, neighbors: list[int]) -> tuple[dict[int, int], float]:
        steps = rng.geometric(BETA, len(neighbors)).tolist()
        return dict(zip(neighbors, steps, strict=True)), rng.geometric(recovery) + 0.5

    theirs = partial(EoN.fast_nonMarkov_SIR, graph, trans_and_rec_time_fxn=waits)
    if recovery == 1:
        theirs = partial(EoN.basic_discrete_SIR, graph, BETA)
    return _race(
        partial(sir, network, 0, BETA, rng, recovery=recovery),
        partial(theirs, initial_infecteds=[0]),
    )


def continuous(n: int, distribution: Any, scratch: Path) -> Race:
    import EoN

    network, rng = model("er", N=n)(), default_rng(0)
    graph = network.to_networkx()
    sd, draw = {
        "exponential": (4, partial(rng.exponential, 4)),
        "normal": (1, partial(rng.normal, 4, 1)),
        "gamma": (2, partial(rng.gamma, 4, 1)),
    }[distribution]

    def waits(node: int, neighbors: list[int]) -> tuple[dict[int, float], float]:
        return dict(zip(neighbors, draw(len(neighbors)).tolist(), strict=True)), np.inf

    return _race(
        partial(delays, network, 0, BETA, rng, distribution=distribution, mean=4, sd=sd),
        partial(EoN.fast_nonMarkov_SIR, graph, trans_and_rec_time_fxn=waits, initial_infecteds=[0]),
    )


_SIZES: dict[int, Any] = {1000: "paper", 20_000: "large"}

CASES = [
    *(
        Case(f"SIR, recovery {recovery}, er of {n:,}", size, partial(outbreak, n, recovery))
        for recovery in (0.5, 1)
        for n, size in _SIZES.items()
    ),
    *(
        Case(f"{name} delays, er of {n:,}", size, partial(continuous, n, name))
        for name in ("exponential", "normal", "gamma")
        for n, size in _SIZES.items()
    ),
]
