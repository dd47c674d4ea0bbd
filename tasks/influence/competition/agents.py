"""What an agent does in the tolerance model: the paper's equations 1 to 3.

Every value holds one lane for each of sixteen matches, so `where` takes the place of `if`.

An agent has an opinion x, a tolerance θ, and two counters. Since one of α₀ and α₁ is always 1, they
are kept as a single *streak*: α₀ if positive, and −α₁ if negative.
"""

import numpy as np

from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.lanes import (
    Lanes,
    at_least,
    at_most,
    load,
    store,
    where,
)
from spreadlab.tasks.jit.prefetch import prefetch

# Opinions, tolerances and streaks, each with a row of lanes for every node.
Agents = tuple[np.ndarray, np.ndarray, np.ndarray]

# The tolerance that marks a stubborn agent.
STUBBORN = -1.0

# Opinions below this become 0: on their way there they would turn denormal, which slows many CPUs.
_NEGLIGIBLE = 1e-20
# How many agents ahead the polled neighbour's opinion is fetched.
_LOOKAHEAD = 24


@inlined
def _state(opinion: Lanes) -> Lanes:
    """Equation 1."""
    return opinion >= 0.5


@inlined
def _new_opinion(opinion: Lanes, heard: Lanes, tolerance: Lanes) -> Lanes:
    """Equation 2."""
    mixed = tolerance * heard + (1 - tolerance) * opinion
    return where(mixed < _NEGLIGIBLE, 0, mixed)


@inlined
def _new_tolerance(tolerance: Lanes, opposed: Lanes, fall: Lanes, rise: Lanes) -> Lanes:
    """Equation 3, where `fall` is α₀ε₀ and `rise` is α₁ε₁."""
    return where(opposed, at_most(tolerance + rise, 1), at_least(tolerance - fall, 0))


@inlined
def _interact(
    x: Lanes, theta: Lanes, streak: Lanes, heard: Lanes, stated: bool, epsilons: tuple[float, float]
) -> tuple[Lanes, Lanes, Lanes]:
    """An agent's opinion, tolerance and streak after it has heard an opinion."""
    new_x = _new_opinion(x, heard, theta)
    if stated:
        opposed = unsettled = _state(heard) ^ _state(x)
        unmoved = (theta < 0) | (heard == 0.5)
    else:
        opposed, unsettled = _state(heard) ^ _state(new_x), _state(new_x) ^ _state(x)
        unmoved = theta < 0
    alpha_0, alpha_1 = at_least(streak, 1), at_least(0 - streak, 1)
    new_theta = _new_tolerance(theta, opposed, alpha_0 * epsilons[0], alpha_1 * epsilons[1])
    new_streak = where(unsettled, -1 - alpha_1, alpha_0 + 1)
    return (
        where(unmoved, x, new_x),
        where(unmoved, theta, new_theta),
        where(unmoved, streak, new_streak),
    )


@inlined
def _visit(
    agents: Agents, i: int, heard: Lanes, stated: bool, epsilons: tuple[float, float]
) -> None:
    opinions, tolerances, streaks = agents
    x, theta, streak = load(opinions, i), load(tolerances, i), load(streaks, i)
    x, theta, streak = _interact(x, theta, streak, heard, stated, epsilons)
    store(opinions, i, x)
    store(tolerances, i, theta)
    store(streaks, i, streak)


@inlined
def _voiced(
    opinions: np.ndarray, indices: np.ndarray, shares: np.ndarray | None, arc: int
) -> Lanes:
    opinion = load(opinions, indices[arc])
    return opinion if shares is None else opinion * shares[arc]


@kernel
def sweep_simple(
    agents: Agents, polls: np.ndarray, stated: bool, epsilons: tuple[float, float]
) -> None:
    """Each agent in turn hears one neighbour.

    `polls` is (sweeps, N): whom each agent hears, or its own number if it sits that sweep out.
    """
    opinions = agents[0]
    n = np.uint64(len(opinions))
    for sweep in range(len(polls)):
        polled = polls[sweep]
        for agent in range(n):
            prefetch(opinions, polled[min(agent + np.uint64(_LOOKAHEAD), n - np.uint64(1))])
            if polled[agent] != agent:
                heard = load(opinions, polled[agent])
                _visit(agents, agent, heard, stated, epsilons)


@kernel
def sweep_complex(
    agents: Agents,
    polls: np.ndarray,
    stated: bool,
    epsilons: tuple[float, float],
    indptr: np.ndarray,
    indices: np.ndarray,
    shares: np.ndarray | None,
) -> None:
    """Each agent in turn hears the mean of its neighbours, weighted by their `shares` if given.

    `polls` only tells who sits out.
    """
    opinions = agents[0]
    for sweep in range(len(polls)):
        polled = polls[sweep]
        for agent in range(np.uint64(len(opinions))):
            if polled[agent] != agent:
                start, end = indptr[agent], indptr[agent + np.uint64(1)]
                total = _voiced(opinions, indices, shares, start)
                for arc in range(start + np.uint64(1), end):
                    total = total + _voiced(opinions, indices, shares, arc)
                heard = total / (end - start) if shares is None else total
                _visit(agents, agent, heard, stated, epsilons)
