"""What the README and the first paper claim, on the synthetic networks.

Each test asserts a claim with room for chance, and not a figure of one run.
"""

import numpy as np
import pytest

import spreadlab as sl

pytestmark = pytest.mark.slow

PAPERS_METHODS = ["lptva", "gmla", "pearson"]
SEEDS = 100


@pytest.fixture(scope="module")
def results():
    return sl.sweep(
        ["er", "ba"],
        beta=0.95,
        r=0.3,
        modification=["add", "hide", "fluctuate"],
        d_J=[0, 0.3, 0.6],
        methods=[*PAPERS_METHODS, "robust"],
        seeds=SEEDS,
        progress=False,
    )


@pytest.fixture(scope="module")
def precision(results):
    """By network, modification, d_J, locator and seed."""
    values = results.precision.squeeze().load()
    assert values.notnull().all()
    return values


def lead_in_standard_errors(first, second):
    """Of the mean over all settings. Trials of one seed share a graph, so they count once."""
    by_seed = (first - second).mean([name for name in first.dims if name != "seed"]).to_numpy()
    return by_seed.mean() / (by_seed.std(ddof=1) / np.sqrt(SEEDS))


@pytest.mark.parametrize("network", ["er", "ba"])
def test_robust_misses_far_less_than_the_best_of_the_papers_methods(precision, network):
    wrong_maps = precision.sel(network=network, d_J=[0.3, 0.6])
    misses = 1 - wrong_maps.mean("seed")
    best_in_each_setting = misses.sel(locator=PAPERS_METHODS).min("locator")
    assert misses.sel(locator="robust").mean() < 0.75 * best_in_each_setting.mean()


def test_robust_trails_no_method_in_any_setting(precision):
    lead = precision.sel(locator="robust") - precision.sel(locator=PAPERS_METHODS)
    assert (lead.mean("seed") >= -3 * lead.std("seed", ddof=1) / np.sqrt(SEEDS)).all()


def test_on_the_true_map_of_er_every_method_nearly_always_finds_the_source(precision):
    assert (precision.sel(network="er", d_J=0).mean("seed") >= 0.9).all()


@pytest.mark.parametrize("network", ["er", "ba"])
def test_added_links_harm_gmla_far_less_than_lptva(precision, results, network):
    added = precision.sel(network=network, modification="add")
    harm = added.sel(d_J=0) - added.sel(d_J=0.6)
    assert lead_in_standard_errors(harm.sel(locator="lptva"), harm.sel(locator="gmla")) > 3
    ranks = results["rank"].sel(network=network, modification="add", d_J=0.3, locator="gmla")
    assert ranks.quantile(0.75) == 1


@pytest.mark.parametrize("modification", ["hide", "fluctuate"])
def test_missing_links_ruin_gmla(precision, modification):
    gmla = precision.sel(network="er", modification=modification, locator="gmla").mean("seed")
    assert gmla.sel(d_J=0.3) < gmla.sel(d_J=0) / 2


@pytest.mark.parametrize("network", ["er", "ba"])
def test_pearson_beats_lptva_over_all_wrong_maps(precision, network):
    wrong_maps = precision.sel(network=network, d_J=[0.3, 0.6])
    pearson, lptva = (wrong_maps.sel(locator=name) for name in ("pearson", "lptva"))
    assert lead_in_standard_errors(pearson, lptva) > 3


def test_on_er_pearson_suffers_more_from_many_hidden_links_than_from_added_ones(precision):
    pearson = precision.sel(network="er", d_J=0.6, locator="pearson")
    added, hidden = (pearson.sel(modification=name) for name in ("add", "hide"))
    assert lead_in_standard_errors(added, hidden) > 3
