import pickle
import shutil
from functools import partial
from importlib import import_module

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from scipy.sparse.csgraph import shortest_path
from studies import SMALL, sweep

import spreadlab as sl
from spreadlab.inputs.choices import choose
from spreadlab.kinds.registry import KINDS
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


def my_pearson(network, observers, times):
    distances = shortest_path(network.to_scipy(), unweighted=True, indices=observers)
    with np.errstate(invalid="ignore"):
        # A relative rule for ties cannot see that 1e-17 is 0.
        return np.corrcoef(times, distances.T)[0, 1:].round(13)


def test_own_method_matches_its_builtin_twin():
    ds = sweep(modification="add", methods=["pearson", my_pearson])
    xr.testing.assert_equal(
        *(ds.sel(locator=name, drop=True) for name in ["pearson", "my_pearson"])
    )


def test_own_method_draws_do_not_depend_on_blocks():
    def guess(network, rng):
        return rng.random(network.n_nodes)

    blocks, cells = (sweep(networks=[SMALL], methods=guess, block_size=size) for size in (None, 1))
    xr.testing.assert_identical(blocks, cells)
    assert len(np.unique(blocks["rank"])) > 10


def test_own_spread_modification_and_model():
    def hops(network, source):
        return nx.single_source_shortest_path_length(network.to_networkx(), network.labels[source])

    def drop_first(network, d_J):
        graph = network.to_networkx()
        graph.remove_edges_from(list(graph.edges)[: round(d_J * network.n_edges)])
        return graph

    def ring(seed):
        return nx.relabel_nodes(nx.cycle_graph(20 + 5 * seed), "n{}".format)

    ds = sweep(networks=ring, spread=hops, modification=drop_first, r=1, methods="pearson")
    np.testing.assert_allclose(ds.d_J_actual.sel(d_J=0.4), 0.4)
    assert (ds.precision.sel(d_J=0, locator="pearson") == 1).all()


def test_inputs_are_read_only():
    def meddle(times):
        times[0] = 0

    with pytest.raises(ValueError, match="read-only"):
        sweep(methods=meddle)


def test_a_failing_method_costs_only_its_own_cells(client):
    def picky(network, beta):
        if beta == 1:
            raise ZeroDivisionError("no variance")
        return network.degrees

    cause = r"ZeroDivisionError: no variance \(48 results, first at network='small', beta=1.0"
    with pytest.warns(sl.FailedResultsWarning, match=cause):
        ds = sweep(networks=[SMALL], methods=["pearson", picky], client=client, block_size=200)
    failed = (ds.locator == "picky") & (ds.beta == 1)
    assert ((ds.state == sl.State.FAILED) == failed).all()
    assert (ds.precision.isnull() == failed).all()


FILE = """
from functools import cache
import helper

@cache
def factorial(n):
    return n * factorial(n - 1) if n else helper.ONE

def method(beta):
    return factorial(beta)
"""


def test_functions_from_files_travel_with_their_own_helpers(tmp_path):
    packed = []
    for one in (1, -1):
        folder = tmp_path / str(one)
        folder.mkdir()
        (folder / "mine.py").write_text(FILE)
        (folder / "helper.py").write_text(f"ONE = {one}")
        packed.append(pickle.dumps(choose("method", "mine.py:method", {}, folder).function))
        shutil.rmtree(folder)
    assert [pickle.loads(each)(beta=3) for each in packed] == [6, -6]


class Unloadable:
    def __call__(self, network):
        return network.degrees

    def __reduce__(self):
        return import_module, ("only_on_the_driver",)


def test_an_import_that_workers_lack_fails_only_that_method(client):
    with pytest.warns(sl.FailedResultsWarning, match="only_on_the_driver.*locator='Unloadable'"):
        ds = sweep(networks=[SMALL], methods=["pearson", Unloadable()], client=client)
    assert ((ds.state == sl.State.DONE) == (ds.locator == "pearson")).all()


def test_networkx_generators_are_models():
    trial = sl.simulate(partial(nx.barabasi_albert_graph, 40, 2), seed=3)
    expected = nx.barabasi_albert_graph(40, 2, seed=3)
    assert nx.utils.edges_equal(trial.network.to_networkx().edges, expected.edges)


def normal_delays(network, source, beta, rng):
    links = network.to_scipy()
    links.data = rng.normal(4, 1, len(links.data)).clip(0.1)
    return shortest_path(links, indices=source)


def own_si(network, source, beta, rng):
    links = network.to_scipy()
    links.data = rng.geometric(beta, len(links.data)).astype(float)
    return shortest_path(links, indices=source)


def exponential_delays(network, source, beta, rng):
    links = network.to_scipy()
    links.data = rng.exponential(1 / beta, len(links.data))
    return shortest_path(links, indices=source)


def two_hops_or_none(network, source, rng):
    hops = shortest_path(network.to_scipy(), indices=source)
    return np.where(hops <= rng.choice([0, 2, 2]), hops, np.inf)


SPREADS = own_si, exponential_delays, normal_delays
ONE_SETTING = {"beta": 0.95, "r": 0.3, "modification": "hide", "d_J": 0}


@pytest.mark.parametrize("spread", [normal_delays, exponential_delays, two_hops_or_none])
def test_a_method_is_never_told_a_delay_that_the_spread_does_not_have(spread):
    with pytest.raises(sl.InputError, match="lptva and gmla must know how long a link takes"):
        sweep(spread=spread)
    with pytest.raises(sl.InputError, match="lambda must know"):
        sweep(spread=spread, methods=lambda network, delay: network.degrees)


def test_a_spread_that_gives_its_delay_is_located_well():
    spread = {"function": normal_delays, "delay_mean": 4, "delay_spread": 1}
    ds = sweep(networks={"name": "er", "N": 300}, **ONE_SETTING, spread=spread, seeds=40)
    assert ds.precision.sel(locator="lptva").mean() > 0.8
    assert sl.simulate(SMALL, spread=spread).delay == (4, 1)


def test_methods_get_beta_only_where_it_played_a_part():
    told = {each: sl.simulate(SMALL, spread=each, beta=0.5) for each in SPREADS}
    assert [(each.beta, each.delay) for each in told.values()] == [
        (0.5, (2, 2)), (0.5, None), (None, None)
    ]  # fmt: skip
    ds = sweep(networks=[SMALL], **ONE_SETTING, spread=normal_delays, methods="pearson")
    assert "beta" not in KINDS["localization"].printed(ds)


def own_robust(network, observers, times, unreached, as_of, beta, delay=None):
    seen = Observations(observers, times, beta, delay, unreached, as_of)
    return LOCATORS["robust"](NetworkMap(network), [seen])[0]


def test_everyone_gets_the_same_information_and_an_outbreak_that_dies_is_a_miss():
    def needs_two(network, observers, times):
        return -shortest_path(network.to_scipy(), indices=observers[np.argsort(times)[1]])

    how = {**ONE_SETTING, "spread": two_hops_or_none}
    ds = sweep(networks=[SMALL], **how, seeds=16, methods=["robust", own_robust, needs_two])
    assert (ds.state == sl.State.DONE).all()
    ranks = ds["rank"].squeeze()
    np.testing.assert_array_equal(ranks.sel(locator="robust"), ranks.sel(locator="own_robust"))
    heard = []
    for seed in range(16):
        trial = sl.simulate(SMALL, **how, seed=seed)
        heard.append(len(trial.observers))
        assert len(trial.observations) == 18
        if heard[-1] < 2:
            assert ranks.sel(locator="needs_two", seed=seed) == 61
        else:
            replay = sl.locate(trial.modified, trial.observations, quiet=True)
            assert replay["rank"][trial.source_label] == ranks.sel(locator="robust", seed=seed)
    assert min(heard) == 0 < 2 < max(heard)


def test_a_method_that_gives_probabilities_has_its_set_measured():
    def by_degree(network):
        return network.degrees

    star = {"networks": [nx.star_graph(10)], **ONE_SETTING, "seeds": 20}
    ds = sweep(
        **star,
        methods={
            "sure": {"function": lambda network: network.degrees**3, "probabilities": True},
            "plain": by_degree,
        },
    )
    sure = ds.sel(locator="sure")
    assert (sure.set_size == 1).all()
    np.testing.assert_array_equal(sure.in_set, sure.precision)
    assert ds.in_set.sel(locator="plain").isnull().all()


def test_the_printed_table_counts_the_trials_that_stand_behind_it(client):
    def picky(network, observers):
        return network.degrees if observers[0] % 2 else 1 / 0

    with pytest.warns(sl.FailedResultsWarning):
        ds = sweep(
            networks=[SMALL], **ONE_SETTING, seeds=20, methods=["gmla", picky], client=client
        )
    done = ds.precision.sel(locator="picky").dropna("seed")
    assert 0 < done.size < 20
    printed = KINDS["localization"].printed(ds)
    assert f"Means of {done.size} to 20 seeds (in brackets)" in " ".join(printed.split())
    assert f"{done.mean():.3f} ({done.size})" in printed
