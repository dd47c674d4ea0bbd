import asyncio
import threading
import time

import pytest
from studies import CONTEST, SMALL

import spreadlab as sl
from spreadlab.api import run as interface

PNG = b"\x89PNG"


def shown(run):
    """Display it as a notebook's kernel would, which has an event loop."""

    async def cell():
        run._ipython_display_()

    asyncio.run(cell())
    return run._monitor


def start(method, seeds, client="serial", **sections):
    grid = {"networks": [SMALL], "seeds": seeds, "methods": {"<i>$mine$": method}}
    return sl.start({"localization": grid, **sections}, client=client, block_size=1)


def test_it_fills_in_as_the_run_goes():
    go = threading.Event()
    run = start(lambda network: go.wait() and network.degrees, 3, competition=CONTEST)
    monitor = shown(run)
    assert "Running" in monitor.status.value
    assert monitor.bars["cells"].text.value == "0 of 3 cells"
    assert not monitor.plots["localization"].value
    go.set()
    run.result()
    assert "Done" in monitor.status.value
    assert all(bar.progress.value == bar.progress.max for bar in monitor.bars.values())
    while not monitor.final:
        time.sleep(0.01)
        monitor.refresh()
    assert [bytes(image.value[:4]) for image in monitor.plots.values()] == [PNG, PNG]
    assert monitor.cancel.disabled


def test_the_button_cancels():
    run = start(lambda network: network.degrees, 10_000)
    monitor = shown(run)
    monitor.cancel.click()
    run.result(timeout=60)
    assert run.state == "cancelled"
    assert "Cancelled" in monitor.status.value


def test_a_failure_is_shown_as_text(client):
    def broken(network):
        raise ValueError("<script>")

    run = start(broken, 1, client)
    with pytest.warns(sl.FailedResultsWarning):
        run.result()
    status = shown(run).status.value
    assert "ValueError: &lt;script&gt;" in status
    assert "<i>" not in status


def test_without_ipywidgets_it_is_a_line_of_text(monkeypatch, capsys):
    monkeypatch.setattr(interface, "find_spec", lambda name: None)
    run = start("pearson", 1)
    run.result()
    assert shown(run) is None
    assert "<Run done: 1 of 1 cells>" in capsys.readouterr().out
