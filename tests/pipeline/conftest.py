import pytest

from spreadlab import cluster


@pytest.fixture(scope="module")
def client():
    with cluster.connect("local", processes=False, workers=2, note=print) as connection:
        yield connection.client


@pytest.fixture
def store(tmp_path):
    return tmp_path / "results.zarr"
