"""Summaries as tables of text, with a column for each network, for the report and the terminal."""

import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import count_text
from spreadlab.kinds.competition.performance import setting_axes
from spreadlab.reporting.parts import MISSING, grid, written


def by_ranking(standings: xr.Dataset, values: xr.DataArray) -> pd.DataFrame:
    """Every table has the rankings in one order: that of their performance, if all have one."""
    axes = setting_axes(standings)
    performance = standings.performance.mean([*axes, "network"])
    ordered = values.sortby(-performance) if performance.notnull().all() else values
    return grid(ordered, [*axes, "ranking"], "network")


def by_pair(values: xr.DataArray, pairs: xr.Dataset) -> pd.DataFrame:
    return grid(values, [*setting_axes(pairs), "ranking", "opponent"], "network")


def standing(standings: xr.Dataset, name: str, counts: str, form: str = ".1f") -> pd.DataFrame:
    frames = (by_ranking(standings, standings[each]) for each in (name, f"{name}_se", counts))
    return _means(form, *frames)


def duels(pairs: xr.Dataset) -> pd.DataFrame:
    """From `head_to_head`."""
    frames = (by_pair(pairs[each], pairs) for each in ("coverage", "coverage_se", "repeats"))
    return _means(".1f", *frames)


def record(standings: xr.Dataset) -> pd.DataFrame:
    names = "wins", "draws", "losses"
    wins, draws, losses = (written(by_ranking(standings, standings[each]), ".0f") for each in names)
    return (wins + " / " + draws + " / " + losses).where(wins != MISSING, MISSING)


def basis(counts: xr.DataArray, trial: str) -> str:
    words = trials_text(counts, trial)
    return f"Means of {words}{' (in brackets)' * (' to ' in words)}, with standard errors."


def trials_text(counts: xr.DataArray, trial: str) -> str:
    """How many trials stand behind the values that have any.

    >>> trials_text(xr.DataArray([0, 7, 10]), "repeat"), trials_text(xr.DataArray([1]), "run")
    ('7 to 10 repeats', '1 run')
    """
    number = count_text(counts)
    return f"{number} {trial}{'s' * (number != '1')}"


def _means(
    form: str, means: pd.DataFrame, errors: pd.DataFrame, counts: pd.DataFrame
) -> pd.DataFrame:
    """Each cell gives its own count, unless all have the same."""
    shown, counts = written(means, form, errors), counts.reindex_like(means).where(means.notna())
    if counts.empty or counts.min(axis=None) == counts.max(axis=None):
        return shown
    return shown + counts.map(lambda count: "" if pd.isna(count) else f" ({count:,.0f})")
