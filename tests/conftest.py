import os
import signal
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick; no deadline, since a kernel's first call compiles it.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the processes that the tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the minutes-long checks")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="runs with --slow"))


@pytest.fixture(scope="session", autouse=True)
def offline():
    """Downloads from beyond loopback, a subprocess's too, go to a proxy that refuses them."""
    with socket.socket() as deaf, pytest.MonkeyPatch.context() as patch:
        deaf.bind(("127.0.0.1", 0))
        for name in "http_proxy", "https_proxy":
            patch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield


@pytest.fixture
def real_networks():
    """The folder that holds the published networks."""
    if not os.environ.get("SPREADLAB_DATA"):
        pytest.skip("SPREADLAB_DATA is not set")
    return Path(os.environ["SPREADLAB_DATA"])
