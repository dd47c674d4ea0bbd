"""Every choice that the benchmark involves, and three named sets of them."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le

Share = Annotated[float, Gt(0), Le(1)]
Probability = Annotated[float, Ge(0), Le(1)]
# The model counts its streaks in float32, which is exact up to 2²⁴.
Steps = Annotated[int, Ge(1), Le(10_000_000)]


@dataclass(frozen=True)
class Protocol:
    """The defaults are `fair`. "as_run" is what produced the paper's tables, "stated" its text.

    Attributes:
        rule: how an agent's tolerance changes.
        polling: an agent hears one random neighbour ("simple") or the mean of all ("complex").
        sweeps: how often each agent is visited in a match.
        epsilon_0: the step towards intolerance. None: 0.001 as run, 0.002 as stated.
        epsilon_1: the step towards tolerance.
        p: the share of the nodes that are spreaders, in a match and in SIR.
        assignment: the sides get pN/2 spreaders each, or share out their own top pN + 1.
        rankings: the converged values, or the variants behind the paper's tables.
        ties: broken by one random order a repeat, or by the order that the last match left.
        scoring: performance is over both priorities, or where the ranking picked second.
        reading: direction and weights count as the network was read, or not at all.
        sir_infection: λ, the chance of infecting a given neighbour in a step.
        sir_duration: δ, the number of steps in which a node transmits.
        sir_stop: k, the recovered share at which an epidemic is stopped.
    """

    rule: Literal["as_run", "stated"] = "as_run"
    polling: Literal["simple", "complex"] = "simple"
    sweeps: Steps = 2001
    epsilon_0: Probability | None = None
    epsilon_1: Probability = 0.01
    p: Share = 0.05
    assignment: Literal["equal", "as_run"] = "equal"
    rankings: Literal["textbook", "as_run"] = "textbook"
    ties: Literal["random", "chained"] = "random"
    scoring: Literal["both", "second"] = "both"
    reading: Literal["full", "plain"] = "full"
    sir_infection: Share = 0.05
    sir_duration: Steps = 10
    sir_stop: Share = 0.95

    @property
    def epsilons(self) -> tuple[float, float]:
        """ε₀ and ε₁ in force.

        >>> Protocol().epsilons, Protocol(rule="stated").epsilons
        ((0.001, 0.01), (0.002, 0.01))
        """
        of_rule = 0.002 if self.rule == "stated" else 0.001
        return float(of_rule if self.epsilon_0 is None else self.epsilon_0), float(self.epsilon_1)


PROTOCOLS = {
    "fair": Protocol(),
    "stated": Protocol(rule="stated", reading="plain"),
    "published": Protocol(
        p=0.01,
        assignment="as_run",
        rankings="as_run",
        ties="chained",
        scoring="second",
        reading="plain",
    ),
}


def share_of(n_nodes: int, share: float) -> int:
    """⌊share · N⌋, as in decimal arithmetic.

    >>> share_of(100, 0.29), int(100 * 0.29)
    (29, 28)
    """
    return math.floor(round(share * n_nodes, 6))
