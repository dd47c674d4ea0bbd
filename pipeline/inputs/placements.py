"""A placement of observers, which can be given as any ranking too."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.inputs.choices import Choice, choose
from spreadlab.inputs.rankings import Ranking, as_ranking
from spreadlab.inputs.user_functions.calling import call
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings import RANKINGS
from spreadlab.tasks.localization.placement import PLACEMENTS, by_ranking
from spreadlab.tasks.streams import stream


def choose_placement(argument: Any, folder: Path = Path()) -> Choice:
    """A placement's name, or a ranking in any form, as a function of (network, budget, rng)."""
    rankings = {name: ranking for name, ranking in RANKINGS.items() if name not in PLACEMENTS}
    choice = choose("placement", argument, PLACEMENTS | rankings, folder)
    if choice.builtin in PLACEMENTS:
        return choice
    return replace(choice, function=partial(_highest_ranked, as_ranking(choice)))


def _highest_ranked(
    ranking: Ranking, network: Network, budget: int, rng: np.random.Generator
) -> np.ndarray:
    if ranking.builtin:
        scores = _built_in_scores(ranking.function, network)
    else:
        scores = ranking.rank("", network, budget, rng.spawn(1)[0]).as_scores(network.n_nodes)
    return by_ranking(scores, budget, rng)


@lru_cache(maxsize=2)
def _built_in_scores(ranking: Callable[..., np.ndarray], network: Network) -> np.ndarray:
    """Kept, since a sweep asks again for each seed."""
    return call(ranking, network=network, rng=stream("unused"))
