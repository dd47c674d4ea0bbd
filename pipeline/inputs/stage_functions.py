"""A locator, spread or modification, built in or a user's own, in the one form that stages call."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.inputs.choices import Choice, choose, required
from spreadlab.inputs.user_functions.calling import call, offered_to
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.labels import node_values, same_nodes
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.rewiring import with_links_of
from spreadlab.tasks.localization.localize import LOCATORS, NEEDS, Needs
from spreadlab.tasks.localization.locators.batches import FEWEST_OBSERVERS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Delay, Observations
from spreadlab.tasks.localization.perturb import MODIFICATIONS
from spreadlab.tasks.localization.propagate import MODELS_OF_SPREAD, SPREADS, Model
from spreadlab.tasks.streams import stream

Draws = Callable[[], np.random.Generator]
_DELAYS_SAMPLED = 4000


@dataclass(frozen=True)
class Locator(Choice):
    """`function(network_map, observations, draws)` gives a row of scores for each observation.

    One that is `batched` gains from getting all the observations on a map at once.
    """

    needs: Needs
    batched: bool
    needs_beta: bool = False


def choose_locator(argument: Any, folder: Path = Path()) -> Locator:
    choice = choose("method", argument, LOCATORS, folder)
    if choice.builtin:
        drawless = replace(choice, function=partial(_without_draws, choice.function))
        return Locator(**vars(drawless), needs=NEEDS[choice.builtin], batched=True)
    signature = inspect.signature(choice.function)
    needs = Needs(
        largest_component=False,
        snapshots="snapshot" in signature.parameters or "times" not in required(signature),
        delay="delay" in required(signature),
        uses_unreached="unreached" in signature.parameters,
        probabilities=bool(choice.declared.get("probabilities")),
    )
    adapted = replace(choice, function=partial(_own_locator, choice, needs))
    needs_beta = "beta" in required(signature) and "delay" not in signature.parameters
    return Locator(**vars(adapted), needs=needs, batched=False, needs_beta=needs_beta)


def _without_draws(
    locator: Callable[..., np.ndarray], network_map: NetworkMap, observations: Any, draws: Draws
) -> np.ndarray:
    return locator(network_map, observations)


def _own_locator(
    choice: Choice,
    needs: Needs,
    network_map: NetworkMap,
    observations: Sequence[Observations],
    draws: Draws,
) -> np.ndarray:
    """As for a built-in, an outbreak that too few have heard of is a miss, and not a failure."""
    network = network_map.network
    scores = np.full((len(observations), network.n_nodes), -np.inf)
    for row, seen in zip(scores, observations, strict=True):
        if not len(seen.observers):
            continue
        try:
            returned = call(choice.function, network=network, rng=draws(), **vars(seen))
        except Exception:
            if len(seen.observers) >= FEWEST_OBSERVERS:
                raise
            continue
        values = node_values(network, returned, f"the method {choice.label!r}", partial=True)
        values = _log_probabilities(values, choice.label) if needs.probabilities else values
        row[:] = np.where(np.isnan(values), -np.inf, values)
    return scores


def _log_probabilities(values: np.ndarray, label: str) -> np.ndarray:
    if (values < 0).any() or np.isinf(values).any():
        raise InputError(f"the method {label!r} declares probabilities, but some are not in [0, 1]")
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(values / np.nansum(values))


@dataclass(frozen=True)
class Modification(Choice):
    """`function(network, d_J, rng)` gives the wrong map.

    Some are known to do `nothing_at_zero`, and one does `nothing_ever`.
    """

    nothing_at_zero: bool = False
    nothing_ever: bool = False


def choose_modification(argument: Any, folder: Path = Path()) -> Modification:
    choice = choose("modification", argument, MODIFICATIONS | {"none": _unmodified}, folder)
    if choice.builtin:
        never = choice.builtin == "none"
        return Modification(**vars(choice), nothing_at_zero=True, nothing_ever=never)
    return Modification(**vars(replace(choice, function=partial(_own_map, choice))))


def _unmodified(network: Network, d_J: float, rng: np.random.Generator) -> Network:
    return network


def _own_map(choice: Choice, network: Network, d_J: float, rng: np.random.Generator) -> Network:
    given = call(choice.function, network=network, d_J=d_J, rng=rng)
    return with_links_of(network, same_nodes(network, given, f"modification {choice.label!r}"), rng)


@dataclass(frozen=True)
class Spread(Choice):
    """`function(network, source, beta, rng)` gives each node's time.

    Attributes:
        told: `told(network, beta)` gives what methods learn of it: β, if that plays a part, and a
            link's delay, if that is known.
        uses_beta: `uses_beta(network)` says whether β changes the times at all.
        link_delays: `link_delays(network, beta, rng)` gives those that `function` draws from that
            stream, where they are known.
        reaches_all: it is known to infect everyone in the end.
        ignores: the axes that must not change its draws.
        why_no_beta: why a method that needs β is left out where none is told. With no reason, the
            method gets None.
    """

    told: Callable[[Network, float], tuple[float | None, Delay | None]]
    uses_beta: Callable[[Network], bool]
    link_delays: Callable[..., np.ndarray] | None = None
    reaches_all: bool = False
    ignores: tuple[str, ...] = ()
    why_no_beta: str = ""


def choose_spread(argument: Any, folder: Path = Path()) -> Spread:
    choice = choose("spread", argument, SPREADS, folder)
    if choice.builtin:
        model = MODELS_OF_SPREAD[choice.builtin]
        settings = {name: choice.identity[name] for name in choice.defaults}
        return Spread(
            **vars(choice),
            told=partial(_told_of_built_in, model, settings),
            uses_beta=lambda _: model.uses_beta,
            link_delays=partial(model.link_delays, **settings),
            reaches_all="recovery" not in settings,
            ignores=() if model.uses_beta else ("beta",),
            why_no_beta="delays in continuous time, or along weighted links, have no β",
        )
    adapted = replace(choice, function=partial(_own_times, choice))
    names_beta = "beta" in offered_to(choice.function, ["beta"])
    uses_beta = partial(_depends_on_beta, adapted) if names_beta else lambda network: False
    return Spread(
        **vars(adapted), told=partial(_told_of_own, adapted, uses_beta), uses_beta=uses_beta
    )


def _told_of_built_in(
    model: Model, settings: dict[str, Any], network: Network, beta: float
) -> tuple[float | None, Delay]:
    in_steps = model.uses_beta and not network.weighting
    return beta if in_steps else None, model.delay(beta, **settings)


def _own_times(
    choice: Choice, network: Network, source: int, beta: float, rng: np.random.Generator
) -> np.ndarray:
    given = call(choice.function, network=network, source=source, beta=beta, rng=rng)
    return node_values(network, given, f"spread {choice.label!r}", partial=True)


def _told_of_own(
    spread: Choice, uses_beta: Callable[[Network], bool], network: Network, beta: float
) -> tuple[float | None, Delay | None]:
    declared = [spread.declared.get(key) for key in ("delay_mean", "delay_spread")]
    if declared != [None, None]:
        mean, deviation = (each(beta) if callable(each) else each for each in declared)
        if not (isinstance(mean, Real) and isinstance(deviation, Real)) or min(mean, deviation) < 0:
            raise InputError(
                f"spread {spread.label!r}: give both delay_mean and delay_spread, as numbers of at "
                "least 0 or as functions of beta"
            )
        return None, Delay(float(mean), float(deviation) ** 2)
    if not uses_beta(network):
        return None, None
    # It may well refuse a graph that is not its own.
    with suppress(Exception):
        if _has_delays_of_si(spread, network, beta):
            return beta, Delay.of_si(beta)
    return beta, None


def _depends_on_beta(spread: Choice, network: Network) -> bool:
    with suppress(Exception):
        sources = range(0, network.n_nodes, -(-network.n_nodes // 4))
        pairs = (
            [spread.function(network, source, beta, stream("probe")) for beta in (0.1, 0.9)]
            for source in sources
        )
        return not all(np.array_equal(slow, fast, equal_nan=True) for slow, fast in pairs)
    return True


def _has_delays_of_si(spread: Choice, network: Network, beta: float) -> bool:
    """From the hub of a star, each node's time is one link's delay. Chance gets five errors."""
    leaves, rng = np.arange(1, network.n_nodes), stream("probe")
    star = network.with_edges(np.column_stack([0 * leaves, leaves]))
    runs = (spread.function(star, 0, beta, rng) for _ in range(0, _DELAYS_SAMPLED, len(leaves)))
    delays = np.concatenate([times[1:] - times[0] for times in runs])
    mean, variance = Delay.of_si(beta)
    return bool(
        (np.isfinite(delays) & (delays >= 1) & (delays == np.floor(delays))).all()
        and abs(delays.mean() - mean) <= 5 * np.sqrt(variance / len(delays))
        and abs((delays == 1).mean() - beta) <= 5 * np.sqrt(beta * (1 - beta) / len(delays))
    )
