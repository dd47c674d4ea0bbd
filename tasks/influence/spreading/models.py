"""The models of spreading, each as the chance that a link is live."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.graph.network import Network

Infection = Annotated[float, Gt(0), Le(1)]
Duration = Annotated[int, Ge(1), Le(10**6)]
Spread = Literal["sir", "weighted_cascade", "threshold"]


@dataclass(frozen=True, eq=False)
class Contagion:
    """A model on one network.

    Attributes:
        chances: that a link is live, for each of `network.incoming`.
        shared: the chances of the links into a node add up to 1.
        exclusive: at most one of the links into a node is live. Otherwise they are independent.
        mutual: a link has the same chance both ways, so one draw can serve for both.
    """

    network: Network
    chances: np.ndarray
    shared: bool = False
    exclusive: bool = False
    mutual: bool = False


def sir(
    network: Network, *, infection: Infection | None = None, duration: Duration = 1
) -> Contagion:
    """An infected node tries each neighbour with chance `infection` in each of `duration` steps.

    A link of w times the mean strength counts as w tries.
    """
    if infection is None:
        infection = default_infection(network)
    tries = duration * _relative_strengths(network)
    return Contagion(network, 1 - (1 - infection) ** tries, mutual=not network.directed)


def weighted_cascade(network: Network) -> Contagion:
    """A link is tried once, and its chance is its share of the strength that enters its target."""
    # With one link into a node at most, that link is certain, and this is the threshold model.
    is_forest = bool(network.incoming.degrees.max() < 2)
    return Contagion(network, shares_of(network.incoming), shared=True, exclusive=is_forest)


def threshold(network: Network) -> Contagion:
    """A node follows once the shares of its active neighbours pass a uniform threshold."""
    return Contagion(network, shares_of(network.incoming), shared=True, exclusive=True)


SPREADS: dict[str, Callable[..., Contagion]] = {
    "sir": sir,
    "weighted_cascade": weighted_cascade,
    "threshold": threshold,
}


def contagion_of(network: Network, spread: str, **of_sir: Any) -> Contagion:
    """The model of that name. Settings that are None keep their defaults."""
    return SPREADS[spread](network, **sir_settings(spread, **of_sir))


def sir_settings(spread: str, **of_sir: Any) -> dict[str, Any]:
    """Those that are not None, which are refused unless the model is the one that has them."""
    settings = {name: value for name, value in of_sir.items() if value is not None}
    if settings and spread != "sir":
        name = next(iter(settings))
        raise InputError(f"{spread} has no setting {name!r}: leave it out, or set spread to 'sir'")
    return settings


def epidemic_threshold(network: Network) -> float:
    """λ_c = ⟨k⟩ / (⟨k²⟩ − ⟨k⟩): the links, over the walks of two links that do not turn back.

    That count carries over to direction, and to strengths, by which a walk counts for their
    product. It is infinite if there is no such walk.

    >>> star = Network.from_edges(4, np.array([0, 0, 0]), np.array([1, 2, 3]))
    >>> epidemic_threshold(star)
    1.0
    """
    n, links, strengths = network.n_nodes, network.incoming, _relative_strengths(network)
    entering, leaving = (np.bincount(ends, strengths, n) for ends in (links.owners, links.indices))
    if network.directed:
        matrix = links.to_scipy(strengths)
        turning_back = matrix.multiply(matrix.T).sum()
    else:
        turning_back = (strengths**2).sum()
    walks = (entering * leaving).sum()
    onward = walks - turning_back
    return float(len(strengths) / onward) if onward > 1e-12 * walks else np.inf


def default_infection(network: Network) -> float:
    """Far enough above the threshold for outbreaks to be large, and not so far that all are."""
    return min(1.5 * epidemic_threshold(network), 1)


def infection_at(multiple: float, network: Network, name: str = "the network") -> float:
    """The chance λ that is this multiple of the epidemic threshold."""
    critical = epidemic_threshold(network)
    if np.isinf(critical):
        raise InputError(f"{name} has no epidemic threshold: no spread can go beyond one link")
    if multiple * critical > 1:
        raise InputError(
            f"infection = {multiple:g} is in multiples of the epidemic threshold, which is "
            f"{critical:.3g} on {name}. That makes a chance above 1: keep it under "
            f"{1 / critical:.3g}"
        )
    return multiple * critical


def _relative_strengths(network: Network) -> np.ndarray:
    """Of mean 1, so that the unit of the weights does not matter."""
    strengths = network.incoming.strengths
    if strengths is None or not len(strengths):
        return np.ones(len(network.incoming.indices))
    return strengths / strengths.mean()


def shares_of(links: Links) -> np.ndarray:
    """Each link's strength over that of its whole list."""
    strengths = 1 if links.strengths is None else links.strengths
    return strengths / links.total_strengths[links.owners]
