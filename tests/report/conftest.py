import pytest
from studies import compete, sweep

import spreadlab as sl


@pytest.fixture(scope="session")
def both_halves(tmp_path_factory):
    """A store with holes: hide_connected ran on one network, at one β and r."""
    store = tmp_path_factory.mktemp("both") / "study.zarr"
    grid = {"store": store, "methods": ["gmla", "pearson"], "r": 0.5, "seeds": 8}
    sweep(**grid, modification=["add", "hide"], d_J=[0.6, 0, 0.3])
    ba = [{"name": "ba", "N": 50}]
    sweep(**grid, networks=ba, beta=0.5, modification="hide_connected")
    compete(store=store, networks=[{"name": "sf", "N": 120}, {"name": "sw", "N": 100}])
    return store


@pytest.fixture(scope="session")
def results(both_halves):
    return sl.open(both_halves)
