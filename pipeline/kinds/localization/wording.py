"""What figures and tables call things, and which settings they must not show."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import xarray as xr

from spreadlab.drawing.selection import identities, setting_text
from spreadlab.kinds.localization.axes import AXES

_PRINTED = {
    "lptva": "LPTVA",
    "gmla": "GMLA",
    "pearson": "Pearson",
    "trbs": "TRBS",
    "robust": "Robust",
    "jordan": "Jordan centre",
    "rumor_centrality": "Rumor centrality",
    "netsleuth": "NetSleuth",
    "effective_distance": "Effective distance",
    "earliest": "Earliest observer",
}
_PRINTED_SPREADS = {"si": "SI", "sir": "SIR"}

AXIS_TITLES = {
    "beta": "infection rate β",
    "r": "observer density $r$",
    "N": "nodes $N$",
    "k": "mean degree $k$",
    "observers": "number of observers",
    "clock_noise": "error of the clocks (sd)",
    "told_beta": "β that methods are told",
    "told_delay_mean": "mean delay that methods are told",
    "told_delay_spread": "sd of the delay that methods are told",
    "stop_time": "time at the stop",
    "stop_share": "stopped at this share infected",
    "locator": "method",
}


GLOSSARY = (
    "Precision is how often a method's top suspect is the true source. d_J is how wrong its map of "
    "the network is: the share of the links in either that are not in both."
)


class Measure(NamedTuple):
    """How a variable of the summary is shown. Its title may name `alpha` or `top`."""

    title: str
    form: str = ".3g"
    span: tuple[float, float] | None = None
    is_logarithmic: bool = False
    better: int = 0  # 1 if more is better, and −1 if less is
    in_tables: tuple[str, float] | None = None  # another title, and the factor to its unit


MEASURES = {
    "precision": Measure("precision", ".3f", (0, 1), better=1),
    "top_k": Measure("top-{top} accuracy", ".3f", (0, 1), better=1),
    "distance": Measure("hops to the source", ".2f", (0, 0.1), better=-1),
    "css": Measure("CSS({alpha:g})", ",.0f", is_logarithmic=True),
    "in_set": Measure("coverage of the 90% set", ".3f", (0, 1)),
    "set_size": Measure("nodes in the 90% set", ",.1f", is_logarithmic=True),
    "cpu_time": Measure(
        "CPU seconds a trial",
        ",.3f",
        is_logarithmic=True,
        in_tables=("CPU milliseconds a trial", 1000),
    ),
}


def measure(summary: xr.Dataset, name: str) -> Measure:
    if name not in MEASURES:
        return Measure(name)
    given = {key: summary.attrs[key] for key in ("alpha", "top")}
    return MEASURES[name]._replace(title=MEASURES[name].title.format(**given))


def printed_names(ds: xr.Dataset) -> dict[str, str]:
    """The built-ins' names in print, unless the user labelled them."""
    return {
        label: names[label]
        for axis, names in {"locator": _PRINTED, "spread": _PRINTED_SPREADS}.items()
        for label, identity in identities(ds, axis).items()
        if label in names and identity.get("name") == label
    }


def colour_order(ds: xr.Dataset) -> list[Any]:
    """A built-in keeps its colour from figure to figure. The user's first method is black."""
    own = [label for label in identities(ds, "locator") if label not in _PRINTED]
    usual = list(_PRINTED)
    return [*usual[:3], own[0] if own else None, *usual[3:5], *own[1:], *usual[5:]]


def idle(ds: xr.Dataset) -> dict[str, xr.DataArray]:
    """For some axes, the settings of the others at which that axis plays no part."""
    settings = json.loads(ds.attrs.get("settings", "{}"))

    def among(axis: str, labels: list[str]) -> xr.DataArray:
        if axis in ds.coords:
            return ds[axis].isin(labels)
        return xr.DataArray(bool(labels) and len(labels) == len(identities(ds, axis)))

    def having(axis: str, key: str, value: str) -> xr.DataArray:
        known = identities(ds, axis)
        return among(axis, [label for label in known if value in known[label].get(key, ())])

    def is_set(axis: str) -> xr.DataArray:
        return (
            ds[axis].fillna(0) != 0 if axis in ds.coords else xr.DataArray(bool(settings.get(axis)))
        )

    built_in = [label for label, about in identities(ds, "modification").items() if "name" in about]
    found = {
        "beta": having("spread", "ignores", "beta"),
        "r": is_set("observers") | is_set("snapshot"),
        "modification": among("modification", built_in) & ~is_set("d_J"),
        **dict.fromkeys(("observers", "placement", "clock_noise"), is_set("snapshot")),
    }
    # A setting of some networks, such as N, is nothing to the others.
    for owner in ("network", "spread"):
        for axis in {
            axis for about in identities(ds, owner).values() for axis in about.get("along", ())
        }:
            found[axis] = ~having(owner, "along", axis)
    return {axis: mask for axis, mask in found.items() if axis in ds.coords}


def setting_in_words(summary: xr.Dataset, setting: Mapping[str, Any]) -> str:
    """What matters to the results in `summary`: its `setting`, and whatever is not as usual."""
    constant = json.loads(summary.attrs.get("settings", "{}"))
    unusual = {axis.name for axis in AXES if constant.get(axis.name, axis.default) != axis.default}
    setting = {**setting, **{axis: constant[axis] for axis in constant if axis in unusual}}
    masks, there, names = idle(summary), summary.trials > 0, printed_names(summary)
    words = []
    for axis, label in setting.items():
        plays = there & ~masks.get(axis, xr.DataArray(False))
        if plays.any() and (axis, label) != ("d_J", 0):
            partly = " (where it applies)" * bool(axis != "modification" and (plays != there).any())
            said = axis if label is True else setting_text({axis: names.get(label, label)})
            words.append(said + partly)
    return ", ".join(words)
