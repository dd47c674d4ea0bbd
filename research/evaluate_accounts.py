"""The default locator on simulated spreads, not told their kind. No constant was fitted on these.

python -m research.evaluate_accounts [TRIALS [A WORD OF THE SETTINGS]]
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from research import simulated_spreads as simulated
from research.simulated_spreads import DELAYS, Spread, is_informative, over_links
from spreadlab.tasks.localization.locators.effective_distance import effective_distance
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.pearson import pearson
from spreadlab.tasks.localization.locators.robust import credible_set
from spreadlab.tasks.localization.locators.robust.hop_by_hop import hop_by_hop
from spreadlab.tasks.localization.locators.robust.readings import open_readings
from spreadlab.tasks.localization.locators.robust.weighing import weigh
from spreadlab.tasks.localization.score import score
from spreadlab.tasks.streams import stream

Draw = Callable[[np.random.Generator], Spread]
Rival = Callable[[Spread], np.ndarray]


def told_the_truth(method: Callable[..., np.ndarray]) -> Rival:
    return lambda spread: method(NetworkMap(spread.truth), [spread.report])[0]


def hops_alone(spread: Spread) -> np.ndarray:
    return hop_by_hop(spread.network, spread.report).log_probabilities


def travelling(rng: np.random.Generator) -> Spread:
    return simulated.outbreak(rng, simulated.gravity_flows(rng, 150))


def with_wild_date(draw: Draw, rng: np.random.Generator) -> Spread:
    """One time is moved back by twenty times the span of them all."""
    spread = draw(rng)
    if not is_informative(spread):
        return spread
    times, shift = spread.report.times.copy(), 20 * spread.report.times.max()
    times[len(times) // 2] -= shift
    report = replace(
        spread.report, times=times - times.min(), as_of=spread.report.as_of - times.min()
    )
    return spread._replace(report=report)


def settings() -> Iterator[tuple[str, Draw, Rival]]:
    """Settings whose names agree up to the semicolon draw the same spreads."""
    on_true_lengths = told_the_truth(pearson)
    for weights in ("length", "strength"):
        for delays in DELAYS:
            draw = partial(over_links, delays=delays, weights=weights)
            yield f"{weights}s, {delays}", draw, on_true_lengths
    normal = partial(over_links, delays="normal, 4 ± 1", weights="length")
    yield "lengths, normal, 4 ± 1; a wild date", partial(with_wild_date, normal), on_true_lengths
    yield "one-way lengths", partial(normal, directed=True), on_true_lengths
    yield "one-way links", partial(normal, weights=None, directed=True), on_true_lengths
    yield "travel", travelling, told_the_truth(effective_distance)
    yield (
        "travel; a wild date",
        partial(with_wild_date, travelling),
        told_the_truth(effective_distance),
    )
    yield "cascade", simulated.cascade, hops_alone
    yield "cascade, 40% of links hidden", partial(simulated.cascade, hidden=0.4), hops_alone
    yield "cascade, 40% of rows missing", partial(simulated.cascade, missing=0.4), hops_alone
    for watch in ("at random", "by degree", "those reached", "everyone reached"):
        for told in (True, False):
            draw = partial(simulated.plain, watch=watch, told_beta=told)
            yield f"plain, {watch}" + "; without β" * (not told), draw, hops_alone


def trial(spread: Spread, rival: Rival) -> dict[str, float]:
    start = time.process_time()
    found = weigh(open_readings(spread.network), spread.report).log_probabilities
    middle, rivals = time.process_time(), rival(spread)
    slowdown = (middle - start) / (time.process_time() - middle)
    ours, theirs = score(np.array([found, rivals]), spread.source)[0]
    holds = spread.source in credible_set(found, 0.9)
    return {"robust": ours, "rival": theirs, "set holds it": holds, "time over rival's": slowdown}


def evaluate(name: str, draw: Draw, rival: Rival, count: int) -> pd.Series:
    rng = stream("evaluating accounts", name.partition(";")[0])
    spreads = filter(is_informative, (draw(rng) for _ in range(count)))
    trials = pd.DataFrame([trial(spread, rival) for spread in spreads])
    return trials.mean().mask(trials.columns == "time over rival's", trials.median())


if __name__ == "__main__":
    count, word = int(sys.argv[1]) if sys.argv[1:] else 200, "".join(sys.argv[2:])
    rows = {each[0]: evaluate(*each, count) for each in settings() if word in each[0]}
    print(pd.DataFrame(rows).T.astype(float).round(2).to_string())
