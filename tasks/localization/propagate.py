"""Stage 2: the spread, and how many nodes watch it.

Each built-in spread draws the time that every link takes, and a node is infected along its quickest
path from the source. A link of length l takes l times as long as a plain one.
"""

import math
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import numpy as np
from annotated_types import Ge, Gt, Le

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.observations import Delay
from spreadlab.tasks.localization.quickest_paths import arrival_times

Distribution = Literal["exponential", "normal", "gamma"]
Duration = Annotated[float, Ge(1e-12), Le(1e12)]


def si(network: Network, source: int, beta: float, rng: np.random.Generator) -> np.ndarray:
    """The step at which synchronous SI infects each node, or ∞ where it never does.

    An infected node tries each link at every step, and succeeds with probability β. So a link takes
    a Geometric(β) number of steps.

    >>> path = Network.from_edges(4, np.array([0, 1]), np.array([1, 2]))
    >>> si(path, 0, 1.0, np.random.default_rng(0)).tolist()
    [0.0, 1.0, 2.0, inf]
    """
    return arrival_times(network, source, _si_links(network, beta, rng))


def sir(
    network: Network,
    source: int,
    beta: float,
    rng: np.random.Generator,
    *,
    recovery: Annotated[float, Gt(0), Le(1)] = 0.5,
) -> np.ndarray:
    """As `si`, but after each step's tries an infected node recovers with probability `recovery`.

    So a link passes nothing on if it would take longer than its node stays infected.
    """
    return arrival_times(network, source, _sir_links(network, beta, rng, recovery))


def delays(
    network: Network,
    source: int,
    beta: float,
    rng: np.random.Generator,
    *,
    distribution: Distribution = "exponential",
    mean: Duration = 1,
    sd: Duration | None = None,
) -> np.ndarray:
    """SI in continuous time, where each link takes an independent delay. β plays no part.

    An exponential delay has no `sd` of its own. A normal one is drawn again until it is positive.
    """
    return arrival_times(network, source, _drawn_links(network, beta, rng, distribution, mean, sd))


def geometric(rng: np.random.Generator, beta: float, count: int) -> np.ndarray:
    """As floats, which no β can overflow, and in half the time of `rng.geometric`."""
    if beta == 1:
        return np.ones(count)
    steps = rng.standard_exponential(count)
    steps *= -1 / math.log1p(-beta)
    np.floor(steps, out=steps)
    steps += 1
    return steps


def _by_length(network: Network, plain: np.ndarray) -> np.ndarray:
    lengths = network.outgoing.lengths
    return plain if lengths is None else plain * lengths


def _si_links(network: Network, beta: float, rng: np.random.Generator) -> np.ndarray:
    return _by_length(network, geometric(rng, beta, len(network.outgoing.indices)))


def _sir_links(
    network: Network, beta: float, rng: np.random.Generator, recovery: float
) -> np.ndarray:
    taken = _si_links(network, beta, rng)
    _cut_off(network.outgoing.indptr, taken, geometric(rng, recovery, network.n_nodes))
    return taken


@kernel
def _cut_off(indptr: np.ndarray, taken: np.ndarray, infectious_for: np.ndarray) -> None:
    for node, period in enumerate(infectious_for):
        for arc in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            taken[arc] = taken[arc] if taken[arc] <= period else np.inf


def _sir_delay(beta: float, recovery: float) -> Delay:
    """Among the links that pass it on: a step ends the wait by an infection or by a recovery."""
    return Delay.of_si(1 - (1 - beta) * (1 - recovery))


def _drawn_links(
    network: Network,
    beta: float,
    rng: np.random.Generator,
    distribution: Distribution,
    mean: float,
    sd: float | None,
) -> np.ndarray:
    count, sd = len(network.outgoing.indices), _deviation(distribution, mean, sd)
    if distribution == "normal":
        taken = rng.normal(mean, sd, count)
        again = np.flatnonzero(taken <= 0)
        while len(again):
            taken[again] = rng.normal(mean, sd, len(again))
            again = again[taken[again] <= 0]
    elif distribution == "gamma":
        taken = rng.gamma((mean / sd) ** 2, sd**2 / mean, count)
    else:
        taken = mean * rng.standard_exponential(count)
    return _by_length(network, taken)


def _drawn_delay(beta: float, distribution: Distribution, mean: float, sd: float | None) -> Delay:
    sd = _deviation(distribution, mean, sd)
    if distribution != "normal":
        return Delay(mean, sd**2)
    # The moments of a normal distribution without its negative part.
    z = mean / sd
    lift = math.sqrt(2 / math.pi) * math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2))
    return Delay(mean + sd * lift, sd**2 * (1 - z * lift - lift**2))


def _deviation(distribution: Distribution, mean: float, sd: float | None) -> float:
    if distribution == "exponential" and sd not in (None, mean):
        raise InputError(
            "the sd of exponential delays is their mean: leave sd out, or choose the "
            "distribution 'gamma' or 'normal'"
        )
    if distribution != "exponential" and sd is None:
        raise InputError(f"{distribution} delays need an sd")
    return mean if sd is None else sd


class Model(NamedTuple):
    """A built-in spread. The functions take all of its settings.

    Attributes:
        link_delays: (network, beta, rng) to the delays that `times` draws from the same stream.
        delay: from β to the mean and variance for a link of length 1.
    """

    times: Callable[..., np.ndarray]
    link_delays: Callable[..., np.ndarray]
    delay: Callable[..., Delay]
    uses_beta: bool = True


MODELS_OF_SPREAD = {
    "si": Model(si, _si_links, Delay.of_si),
    "sir": Model(sir, _sir_links, _sir_delay),
    "delays": Model(delays, _drawn_links, _drawn_delay, uses_beta=False),
}
SPREADS = {name: model.times for name, model in MODELS_OF_SPREAD.items()}


def observer_count(n_nodes: int, r: float) -> int:
    """How many of the nodes are observers at density r."""
    return round(r * n_nodes)
