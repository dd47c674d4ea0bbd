import pickle
from functools import partial

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from scipy.sparse.csgraph import shortest_path
from studies import SMALL, sweep

import spreadlab as sl
from spreadlab.choices import choose
from spreadlab.own_functions import source_digest


def my_pearson(network, observers, times):
    distances = shortest_path(network.to_scipy(), unweighted=True, indices=observers)
    with np.errstate(invalid="ignore"):
        # A relative rule for ties cannot see that 1e-17 is 0.
        return np.corrcoef(times, distances.T)[0, 1:].round(13)


def test_own_method_matches_its_builtin_twin():
    ds = sweep(modification="add", methods=["pearson", my_pearson])
    xr.testing.assert_equal(
        *(ds.sel({"method": name}, drop=True) for name in ["pearson", "my_pearson"])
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
    assert (ds.precision.sel(d_J=0).sel({"method": "pearson"}) == 1).all()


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
    failed = (ds.method == "picky") & (ds.beta == 1)
    assert ((ds.state == sl.State.FAILED) == failed).all()
    assert (ds.precision.isnull() == failed).all()


def test_a_function_from_a_file_travels_without_the_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def twice(x):\n    return 2 * x\ndef method(beta):\n    return twice(beta)\n")
    packed = pickle.dumps(choose("method", "mine.py:method", {}, tmp_path).function)
    file.unlink()
    assert b"twice" in packed
    assert pickle.loads(packed)(beta=2) == 4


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
