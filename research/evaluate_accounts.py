"""The default locator on simulated spreads, not told their kind. No constant was fitted on these.

    python -m research.evaluate_accounts [TRIALS [A WORD OF THE SETTINGS]]

Settings with the word "blind" are of other kinds than any that the accounts were fitted on.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from research import simulated_spreads as simulated
from research import unfamiliar_spreads as unfamiliar
from research.real_spreads import early_neighbors
from research.simulated_spreads import DELAYS, Spread, is_informative, over_links
from spreadlab.tasks.localization.locators.effective_distance import effective_distance
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.pearson import pearson
from spreadlab.tasks.localization.locators.robust import credible_set
from spreadlab.tasks.localization.locators.robust.hops.hop_by_hop import hop_by_hop
from spreadlab.tasks.localization.locators.robust.readings import open_readings
from spreadlab.tasks.localization.locators.robust.weighing import weigh
from spreadlab.tasks.localization.score import ranks, score
from spreadlab.tasks.streams import stream

Draw = Callable[[np.random.Generator], Spread]
Rival = Callable[[Spread], np.ndarray]


def told_the_truth(method: Callable[..., np.ndarray]) -> Rival:
    return lambda spread: method(NetworkMap(spread.truth), [spread.report])[0]


def hops_alone(spread: Spread) -> np.ndarray:
    return hop_by_hop(spread.network, spread.report).log_probabilities


def by_early_neighbors(spread: Spread) -> np.ndarray:
    return early_neighbors(spread.network, spread.report.observers, spread.report.times)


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
    yield from blind_settings()


def blind_settings() -> Iterator[tuple[str, Draw, Rival]]:
    for n, days in [(20, 1), (150, 7), (150, 30), (1000, 7), (3000, 7)]:
        draw = partial(unfamiliar.epidemic, n=n, days=days)
        yield f"blind: flows, {n} places, {days} days", draw, told_the_truth(effective_distance)
    draw = partial(unfamiliar.epidemic, n=150, anywhere=True)
    yield "blind: flows, 150 places, from anywhere", draw, told_the_truth(effective_distance)
    for seen, n in [("borders", 20), ("borders", 100), ("distances", 100)]:
        draw = partial(unfamiliar.epidemic, n=n, days=7, seen=seen)
        yield f"blind: {seen}, {n} places", draw, told_the_truth(pearson)
    for listed in (1, 0.3):
        draw = partial(unfamiliar.retweets, listed=listed, backwards=True)
        yield f"blind: retweets, {listed:.0%} listed", draw, by_early_neighbors
    for share in (1, 0.5):
        draw = partial(unfamiliar.measles, share=share)
        yield f"blind: measles, {share:.0%} listed", draw, told_the_truth(pearson)


def trial(spread: Spread, rival: Rival) -> dict[str, float]:
    found, rivals = (
        weigh(open_readings(spread.network), spread.report).log_probabilities,
        rival(spread),
    )
    ours, theirs = score(np.array([found, rivals]), spread.source)[0]
    likely = credible_set(found, 0.9)
    return {
        "robust": ours,
        "rival": theirs,
        "1/rank": 1 / ranks(found)[spread.source],
        "rival's 1/rank": 1 / ranks(rivals)[spread.source],
        "claimed": np.exp(found.max()),
        "set holds it": spread.source in likely,
        "set's share": len(likely) / len(found),
    }


def evaluate(name: str, draw: Draw, rival: Rival, count: int) -> pd.Series:
    """The means, and the standard error of the lead in precision."""
    rng = stream("judging accounts", name.partition(";")[0])
    spreads = filter(is_informative, (draw(rng) for _ in range(count)))
    trials = pd.DataFrame([trial(spread, rival) for spread in spreads], dtype=float)
    return pd.Series({**trials.mean(), "error": (trials["robust"] - trials["rival"]).sem()})


if __name__ == "__main__":
    count, word = int(sys.argv[1]) if sys.argv[1:] else 200, "".join(sys.argv[2:])
    rows = {each[0]: evaluate(*each, count) for each in settings() if word in each[0]}
    print(pd.DataFrame(rows).T.round(2).to_string())
