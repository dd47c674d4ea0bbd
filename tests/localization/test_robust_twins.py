"""The kernels of `robust`, against the equations of its docs page written out plainly."""

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.localization.locators.robust import filtering, updates
from spreadlab.tasks.localization.locators.robust.filtering import Filter, Hypothesis
from spreadlab.tasks.localization.locators.robust.screening import screen
from spreadlab.tasks.localization.locators.robust.updates import PACE_SHAPE, STRAY, SURE
from spreadlab.tasks.localization.observations import Observations


def at_pace(hazard, pace):
    return pace * hazard / (pace * hazard + 1 - hazard)


def plain_filter(graph, heard_in, n_steps, origin, hypothesis, lead):
    """The log-likelihood after each step, from `lead` steps before the first report."""
    q, h, beta = hypothesis
    linked = nx.to_numpy_array(graph, range(len(graph)), bool, weight=None)
    arcs, even = max(linked.sum(), len(graph)), filtering.EVENLY_HIDDEN
    reach = (1 - even) * linked.sum(axis=1) / arcs + even / len(graph)
    unwatched = np.isnan(heard_in)

    def hazards(active, starting):
        if starting:
            return SURE * origin + STRAY
        on_map = np.where(linked, 1 - q * beta * active, 1).prod(axis=1)
        return SURE * (1 - on_map / (1 + STRAY + h * beta * arcs * reach * (reach @ active)))

    susceptible, active, gains = np.ones(len(graph)), np.zeros(len(graph)), []
    for step in range(-lead, n_steps):
        waiting, heard = heard_in >= step, heard_in == step
        hazard, pace = hazards(active, step == -lead), 1.0
        for _ in range(2):
            p = at_pace(hazard[waiting], pace)
            slope = heard.sum() - p.sum() + PACE_SHAPE * (1 - pace)
            move = slope / ((p * (1 - p)).sum() + PACE_SHAPE * pace)
            pace *= (1 + abs(move)) ** np.sign(move)
        chance = at_pace(hazard, pace)
        of_observers = np.log(np.where(heard, chance, 1 - chance))[waiting].sum()
        gains.append(of_observers + PACE_SHAPE * (np.log(pace) - pace + 1))

        for j in np.flatnonzero(unwatched & (step > -lead)):
            ratio = (1 - q * beta) ** (linked[j] & waiting & ~heard).sum()
            for i in np.flatnonzero(linked[j] & heard):
                without = 1 - (1 - chance[i]) / (1 - q * beta * active[j])
                without = max(without, (1 - updates.MOST_BLAME) * chance[i])
                ratio *= (1 - (1 - without) * (1 - q * beta)) / without
            ratio = min(ratio, updates.GREATEST_RATIO)
            evidence = 1 + SURE * active[j] * (ratio - 1)
            susceptible[j], active[j] = (
                susceptible[j] / evidence,
                SURE * active[j] * ratio / evidence,
            )
        infected = unwatched * susceptible * at_pace(hazards(active, step == -lead), pace)
        susceptible, active = susceptible - infected, (1 - beta) * active + infected + heard
    return np.cumsum(gains)


@given(graphs(max_nodes=24), st.integers(0, 2**16), st.sampled_from([1, 3, 9]))
def test_filter(graph, seed, lanes):
    rng = np.random.default_rng(seed)
    observers = rng.permutation(len(graph))[: rng.integers(1, len(graph) + 1)]
    steps = np.sort(rng.integers(0, 5, len(observers)))
    heard_in = np.full(len(graph), np.nan)
    heard_in[observers] = steps - steps[0]
    counts = np.bincount(steps - steps[0])[:3]
    origins = rng.dirichlet(np.full(len(graph), 0.1), lanes).T
    hypotheses = [Hypothesis(*values) for values in rng.uniform(0.05, 0.98, (lanes, 3))]

    by_lead = []
    for lead in range(filtering.LONGEST_LEAD + 1):
        guesses = zip(origins.T, hypotheses, strict=True)
        runs = np.array(
            [plain_filter(graph, heard_in, len(counts), *guess, lead) for guess in guesses]
        )
        by_lead.append(runs[:, -1])
        guesses = zip(origins.T, hypotheses, strict=True)
        silence = [plain_filter(graph, heard_in, 0, *guess, lead + 1)[-1] for guess in guesses]
        if lead and np.median(silence) < filtering.UNLIKELY_SILENCE:
            break

    found = Filter(to_network(graph), observers, counts, hypotheses).log_likelihoods(origins)
    assert found == pytest.approx(logsumexp(by_lead, axis=0), rel=1e-6, abs=1e-6)


@given(graphs(min_nodes=8, max_nodes=90), st.integers(0, 2**16), st.sampled_from([0, 2]))
def test_fits(graph, seed, n_unreached):
    rng = np.random.default_rng(seed)
    count = len(graph) - 2
    times = np.append(rng.random(count - n_unreached), [np.nan] * n_unreached)
    clock, clues, _, discord = screen(to_network(graph), Observations.of(np.arange(count), times))
    linked = graph.subgraph(range(count - n_unreached)).edges
    apart = sum(abs(clock.times[a] - clock.times[b]) > 1.5 for a, b in linked)
    assert discord == (apart + 0.5) / (len(linked) + 2)

    d = nx.floyd_warshall_numpy(graph, range(len(graph)), weight=None)[:count]
    among = d[:, :count][np.isfinite(d[:, :count]) & (d[:, :count] > 0)]
    from_first = d[np.nanargmin(times), : count - n_unreached]
    d = np.where(np.isinf(d), 1 + 1.5 * among.sum() / max(len(among), 1), d)
    remoteness = d[:, :count].mean(axis=1)
    d[count - n_unreached :].clip(
        max=from_first[np.isfinite(from_first)].max() + 2, out=d[count - n_unreached :]
    )
    t = np.append(clock.times, [min(clock.as_of, 2 * clock.times.max()) + 1] * n_unreached)
    early = 1 / ((t[:, None] > t).mean(axis=1) + 0.05) ** 2

    for name, weights, share in [("fit", None, 0), ("early_fit", early, count / (count + 5))]:
        covariance = np.cov([remoteness, t, *d.T], aweights=weights, bias=True)
        covariance -= share * np.outer(covariance[0], covariance[0]) / (covariance[0, 0] + 1e-9)
        rho = covariance[1, 2:] / np.sqrt(covariance[1, 1] * covariance.diagonal()[2:] + 1e-15)
        found = np.tanh(clues[name] / (count**0.5 - 1)) / (1 - max(count**-3, 1e-5))
        assert found == pytest.approx(rho, abs=1e-4)
