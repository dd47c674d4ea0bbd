"""Agreement with figures from elsewhere, where a `reference` folder lies near the data."""

import numpy as np
import pandas as pd
import pytest

import spreadlab as sl

pytestmark = pytest.mark.slow

SETTINGS = ["network", "beta", "r", "modification", "d_J", "locator"]


@pytest.fixture
def reference(real_networks):
    def read(name):
        file = real_networks.parents[1] / "reference" / name
        if not file.exists():
            pytest.skip(f"{name} is not at hand")
        return pd.read_csv(file).rename(columns={"method": "locator"})

    return read


def differences(table, seeds):
    """Each row's absolute difference from ours, and its standard error."""
    table = table.assign(unmodified=table.d_J == 0)
    grids = [
        {
            "networks": network,
            "beta": rows.beta.unique(),
            "r": rows.r.unique(),
            "modification": list(rows.modification.unique()),
            "d_J": rows.d_J.unique(),
            "methods": list(rows.locator.unique()),
            "seeds": seeds,
        }
        for (network, _), rows in table.groupby(["network", table.beta.where(~table.unmodified, 0)])
    ]
    ours = sl.summarize(sl.run({"localization": grids}, progress=False)).to_dataframe()
    both = table.merge(ours.reset_index(), on=SETTINGS, suffixes=("", "_ours"), validate="1:1")
    assert len(both) == len(table)
    assert (both.trials_ours == seeds).all()
    error = np.hypot(both.precision_se, both.precision_se_ours)
    return (both.precision - both.precision_ours).abs(), error


def test_precision_agrees_with_an_independent_implementation(reference):
    difference, error = differences(reference("localization-independent.csv"), seeds=1000)
    assert (difference <= np.maximum(0.06, 4 * error)).all()
    assert difference.mean() <= 0.02


def test_precision_on_modified_graphs_agrees_with_a_prototype(reference):
    difference, error = differences(reference("localization-prototype.csv"), seeds=500)
    assert (difference <= np.maximum(0.02, 4 * error)).all()


def test_osn_matches_the_published_tables(reference):
    table = reference("competition-published.csv")
    paper = table.pivot(index="ranking", columns="quantity", values="osn")
    ds = sl.compete("osn", protocol="published", repeats=10, sir_runs=50, progress=False)
    ours = sl.standings(ds).squeeze().to_dataframe()
    assert ours.performance.corr(paper.coverage, method="spearman") >= 0.95
    assert (ours.performance - paper.coverage).abs().mean() < 1.5
    assert ours.sir_time.mean() == pytest.approx(paper.sir_time.mean(), abs=1)
    assert ours.sir_coverage.mean() == pytest.approx(paper.sir_coverage.mean(), abs=0.3)
