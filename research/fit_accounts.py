"""Fit the constants of travel and of shortest paths on simulations, and print them.

    python -m research.fit_accounts

Each maximizes the mean log-probability of the true source. New constants change results.
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from research.simulated_spreads import DELAYS, gravity_flows, is_informative, outbreak, over_links
from spreadlab.tasks.localization.locators.robust.order import Order, normalized
from spreadlab.tasks.localization.locators.robust.readings import LinkReading
from spreadlab.tasks.localization.locators.robust.shortest_paths import fit
from spreadlab.tasks.localization.locators.robust.travel import CONSTANTS, travel
from spreadlab.tasks.streams import stream

TRAVEL_GRID = {"first_share": [0.6, 0.8, 0.95], "half_lives": [(2.5,), (5,), (10,), (20,)]}


def fit_travel(count: int = 200) -> pd.Series:
    rng = stream("fitting travel", 0)
    spreads = [outbreak(rng, gravity_flows(rng, 150)) for _ in range(count)]
    cases = [
        (LinkReading(each.truth), Order.of(each.report), each.source)
        for each in filter(is_informative, spreads)
    ]
    fits = {}
    for values in product(*TRAVEL_GRID.values()):
        # The observers here are a fair sample, so a row of its own says nothing against a node.
        constants = CONSTANTS._replace(
            listed_source=1, **dict(zip(TRAVEL_GRID, values, strict=True))
        )
        fits[values] = np.mean(
            [travel(*case, constants).log_probabilities[source] for *case, source in cases]
        )
    return pd.Series(fits).rename_axis(list(TRAVEL_GRID)).sort_values(ascending=False)


def fit_shortest_paths(count: int = 150) -> float:
    rng = stream("fitting shortest paths", 0)
    spreads = [over_links(rng, delays, "length") for delays in DELAYS for _ in range(count)]
    cases = [(fit(each.truth.incoming, Order.of(each.report)), each.source) for each in spreads]

    def loss(trust: float) -> float:
        return -np.mean([normalized(trust * fits)[source] for fits, source in cases])

    return minimize_scalar(loss, bounds=(0, 10)).x


if __name__ == "__main__":
    print(fit_travel().round(3).to_string())
    print(f"trust in shortest paths: {fit_shortest_paths():.2f}")
