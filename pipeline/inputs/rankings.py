"""The scores that a ranking gives, checked."""

from typing import Any

import numpy as np
import pandas as pd

from spreadlab.inputs.choices import Choice
from spreadlab.inputs.user_functions.calling import call
from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.labels import node_values
from spreadlab.tasks.graph.network import Network


def scores_by(ranking: Choice, network: Network, rng: np.random.Generator) -> np.ndarray:
    values = call(ranking.function, network=network, rng=rng)
    return checked_scores(network, values, f"the ranking {ranking.label!r}")


def checked_scores(network: Network, values: Any, what: str) -> np.ndarray:
    if _is_an_order(network, values):
        raise InputError(
            f"{what} gave what looks like nodes in order, where a score for each node was due. A "
            "function that picks nodes must take `k`, and a list of them enters as "
            '{"nodes": [...]}. If these are scores, give them as floats'
        )
    scores = node_values(network, values, what)
    if np.isnan(scores).any():
        nodes = listed(network.labels[np.isnan(scores)].tolist())
        raise InputError(f"{what} has NaN for {nodes}; every node needs a score")
    return scores


def _is_an_order(network: Network, values: Any) -> bool:
    """Whether they are distinct nodes, by number or by label, and not floats."""
    if not isinstance(values, np.ndarray | pd.Index | list | tuple) or not len(values):
        return False
    if pd.api.types.infer_dtype(values) not in ("integer", "string") or np.ndim(values) > 1:
        return False
    items = list(values)
    if len(set(items)) < len(items):
        return False
    return set(items) <= set(range(network.n_nodes)) or network.numbers_of(items).min() >= 0
