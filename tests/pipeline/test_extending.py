"""A new axis, metric and kind of study, each declared here, outside the engine."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import xarray as xr
from studies import QUIETLY, SMALL, sweep

import spreadlab as sl
from spreadlab.engine.block_jobs import BlockJobs, Computed
from spreadlab.engine.blocks import Pace
from spreadlab.engine.job import step
from spreadlab.engine.kind import Axis, Kind, Plan
from spreadlab.inputs.networks import network_source
from spreadlab.inputs.values import fractions, trials
from spreadlab.kinds.localization.axes import AXES
from spreadlab.kinds.localization.kind import Localization
from spreadlab.kinds.localization.metrics import METRICS, Metric
from spreadlab.kinds.registry import KINDS
from spreadlab.storage.schema import Table, Variable


def lose_some(seen, share, rng):
    kept = rng.random(len(seen.observers)) >= share
    return replace(seen, observers=seen.observers[kept], times=seen.times[kept])


def test_a_new_axis_leaves_old_results_at_its_default(store, monkeypatch):
    before = sweep(networks=[SMALL], store=store)
    lost = Axis(
        "lost", 0, read=partial(fractions, interval="[0, 1)"), stage="observe", apply=lose_some
    )
    monkeypatch.setitem(KINDS, "localization", Localization(axes=[*AXES, lost]))
    study = {
        "localization": {
            "networks": [SMALL],
            "lost": [0, 0.8],
            "seeds": 4,
            "beta": [0.5, 1],
            "r": [0.2, 0.5],
            "d_J": [0, 0.4],
        }
    }
    run = sl.start(study, store=store, client="serial")
    ds = run.result().localization
    assert run.progress["cells"].found == 32
    xr.testing.assert_equal(ds.sel(lost=0, drop=True), before.sel(modification=["hide"]))
    assert ds.precision.sel(lost=0.8).mean() < ds.precision.sel(lost=0).mean()
    xr.testing.assert_equal(ds, sl.run(study, block_size=1, **QUIETLY).localization)


def test_a_new_metric_is_gained_by_an_old_store(store, monkeypatch):
    before = sweep(store=store)
    unscored = Metric(
        "unscored", "nodes with no score", lambda answer, world: np.isinf(answer.scores).sum(1)
    )
    monkeypatch.setitem(KINDS, "localization", Localization(metrics=[*METRICS, unscored]))
    ds = sweep(store=store)
    xr.testing.assert_identical(ds.drop_vars("unscored"), before)
    assert (ds.unscored.sel(locator="lptva", d_J=0) == 0).all()
    assert (ds.unscored.sel(locator="gmla", network="small") > 0).any()


SIZES = Table("state", "graphs", ("network", "draw"), {"links": Variable("links")}, trial="draw")


def count_links(sources, block):
    links = [
        [sources[label].draw(seed).n_edges for seed in block.axes["draw"]]
        for label in block.axes["network"]
    ]
    return Computed(
        {"links": np.array(links, float), "state": block.wanted * np.int8(sl.State.DONE)}
    )


class Census(Plan):
    def jobs(self, ledger, executor):
        sources = executor.share(self.chosen["network"])

        def task(block, watch):
            return step(count_links, sources, block)

        return BlockJobs(self, ledger, executor, task, ["draw"], Pace(2, 1, None)).jobs(SIZES)


class Sizes(Kind):
    name, tables = "sizes", (SIZES,)
    axes = (
        Axis("network", keyword="networks", choose=lambda given, request: network_source(given)),
        Axis("draw", 3, "draws", read=trials),
    )

    def plan(self, variant):
        return Census(variant)


def test_a_new_kind_of_study_gets_the_cluster_the_store_and_the_axes(store, client, monkeypatch):
    with pytest.raises(sl.InputError, match="unknown section 'sizes'"):
        sl.run({"sizes": {}})
    monkeypatch.setitem(KINDS, "sizes", Sizes())
    sl.run({"sizes": {"networks": {"name": "ba", "N": 20}}}, store=store, client=client)
    larger = {"networks": {"name": "ba", "N": [20, 30]}, "draws": 5}
    run = sl.start(
        {"sizes": larger, "localization": {"networks": [SMALL], "seeds": 2}},
        store=store,
        client=client,
    )
    assert run.result().sizes.links.values.tolist() == [[[70] * 5, [110] * 5]]
    assert run.progress["graphs"].found == 3
    assert sl.status(store).loc["graphs"].done.sum() == 10
    assert xr.open_zarr(store, group="sizes").links.dims == ("network", "N", "draw")
