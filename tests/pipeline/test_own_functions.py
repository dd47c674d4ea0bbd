import pickle
import runpy
import shutil
from dataclasses import dataclass
from functools import partial
from importlib import import_module

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path
from studies import SMALL, sweep

import spreadlab as sl
from spreadlab.inputs.choices import choose
from spreadlab.inputs.user_functions.identity import source_digest


def my_pearson(network, observers, times):
    distances = shortest_path(network.to_scipy(), unweighted=True, indices=observers)
    with np.errstate(invalid="ignore"):
        # A relative rule for ties cannot see that 1e-17 is 0.
        return np.corrcoef(times, distances.T)[0, 1:].round(13)


def test_own_method_matches_its_builtin_twin():
    ds = sweep(modification="add", methods=["pearson", my_pearson])
    xr.testing.assert_equal(
        *(ds.sel({"locator": name}, drop=True) for name in ["pearson", "my_pearson"])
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

    ds = sweep(networks=ring, spread=hops, modification=drop_first, r=1, beta=0.5)
    np.testing.assert_allclose(ds.d_J_actual.sel(d_J=0.4), 0.4)
    assert (ds.precision.sel(d_J=0).sel({"locator": "pearson"}) == 1).all()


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


def test_a_file_edited_after_its_import_does_not_vouch_for_the_old_code(tmp_path):
    file = tmp_path / "mine.py"

    def imported(source):
        file.write_text(source)
        return runpy.run_path(str(file))["method"]

    old = imported("def method(network):\n    return network.degrees\n")
    new = imported("def method(network):\n    return -1 * network.degrees\n")
    assert source_digest(old) != source_digest(new)
    before = source_digest(new)
    moved = imported("import os\n\ndef method(network):\n    return -1 * network.degrees\n")
    assert source_digest(moved) == before


@dataclass(slots=True)
class Settings:
    weight: float


@pytest.mark.parametrize(
    "make",
    [
        lambda x: pd.Series([1.0, x]),
        lambda x: csr_array([[0, x]]),
        lambda x: nx.Graph([(0, 1, {"weight": x})]),
        lambda x: {"alpha": x},
        lambda x: [x],
        range,
        Settings,
    ],
)
def test_the_digest_sees_any_bound_value(make):
    def enclosing(value):
        return lambda network: (network, value)

    for bind in (enclosing, lambda value: partial(my_pearson, value)):
        one, same, other = (source_digest(bind(make(x))) for x in (2, 2, 3))
        assert one == same != other


def test_the_digest_sees_bound_values_but_not_logs():
    def scaled(factor):
        calls = []

        def method(network, offset=0):
            calls.append(1)
            return factor * network + offset

        return method

    used = scaled(1)
    used(0)
    assert source_digest(used) == source_digest(scaled(1))
    variants = [used, scaled(2), partial(used, offset=1), partial(used, offset=2)]
    variants += [lambda network: network + 1, lambda network: network + 2]
    assert len(set(map(source_digest, variants))) == len(variants)
