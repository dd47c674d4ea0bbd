"""What results were made from: their networks, settings and versions, and whom to cite."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import identities
from spreadlab.io.datasets import DATASETS
from spreadlab.reporting.parts import ReportTable

_METHODS = {
    "lptva": "Pinto, Thiran and Vetterli, Phys. Rev. Lett. 109, 068702 (2012)",
    "gmla": "Paluch, Lu, Suchecki, Szymański and Hołyst, Sci. Rep. 8, 2508 (2018)",
    "pearson": "Xu, Teng, Zhou, Peng, Zhang and Zhang, Physica A 527, 121267 (2019)",
    "effective_distance": "Brockmann and Helbing (2013); Iannelli and others (2017)",
    "jordan": "Zhu and Ying (2016)",
    "rumor_centrality": "Shah and Zaman (2011)",
    "netsleuth": "Prakash, Vreeken and Faloutsos (2012)",
}
_STATISTICS = {
    "nodes": ("nodes", ",d"),
    "edges": ("links", ",d"),
    "mean_degree": ("mean degree", ".2f"),
    "max_degree": ("top degree", ",d"),
    "mean_distance": ("mean distance", ".2f"),
    "diameter": ("diameter", ",.6g"),
    "mean_clustering": ("mean clustering", ".3f"),
    "global_clustering": ("global clustering", ".3f"),
}


def networks_table(ds: xr.Dataset, kind: str) -> ReportTable:
    """Both papers' Table 1."""
    about = json.loads(ds.attrs["networks"])
    titles = sorted(about, key=lambda title: list(about[title].get("at", {}).values()))
    described = [title for title in titles if "statistics" in about[title]]
    ordered = [t for label in ds.network.values for t in described if about[t]["network"] == label]
    labels = pd.Index(ordered, name="network")
    columns = [*_STATISTICS, "components", "largest_component", "sampled_sources"]
    data = pd.DataFrame([about[label]["statistics"] for label in labels], labels, columns)
    shown = {
        title: data[key].map(f"{{:{form}}}".format) for key, (title, form) in _STATISTICS.items()
    }
    caption = "The networks. A model's figures are those of its first graph."
    if data.sampled_sources.any():
        caption += (
            f" On {', '.join(labels[data.sampled_sources > 0])}, the mean distance is estimated "
            "from a sample, and the diameter is a lower bound."
        )
    return ReportTable(f"{kind}-networks", caption, data, pd.DataFrame(shown))


def citations(groups: Mapping[str, xr.Dataset]) -> dict[str, str]:
    """What was used, and its reference."""
    cited: dict[str, str] = {}
    for ds in groups.values():
        methods = {identity.get("name") for identity in identities(ds, "locator").values()}
        cited |= {f"The method {name}": _METHODS[name] for name in _METHODS if name in methods}
    for ds in groups.values():
        names = (about["catalogue"] for about in json.loads(ds.attrs["networks"]).values())
        cited |= {f"The network {n}": DATASETS[n].citation for n in names if n in DATASETS}
    return cited


def origins(ds: xr.Dataset) -> Iterator[tuple[str, str]]:
    """The versions that wrote a group, and the settings or digest behind each of its labels."""
    packages = json.loads(ds.attrs["packages"])
    yield "written by", ", ".join(f"{name} {' and '.join(each)}" for name, each in packages.items())
    identified = json.loads(ds.attrs["identities"])
    constant = json.loads(ds.attrs.get("settings", "{}")).items()
    if given := {
        key: value for key, value in constant if value is not None and key not in identified
    }:
        yield "settings", _spelled_out(given)
    for kind, labels in identified.items():
        plain = [label for label, identity in labels.items() if identity == {"name": label}]
        if plain:
            yield f"{kind}s", ", ".join(plain)
        for label, identity in labels.items():
            if label not in plain:
                yield f"{kind} {label}", _spelled_out(identity)


def _spelled_out(identity: dict[str, Any]) -> str:
    """
    >>> _spelled_out({"K_f": None, "name": "gmla"})
    'gmla, K_f = default'
    """
    settings = {key: "default" if value is None else value for key, value in identity.items()}
    settings |= {
        key: " and ".join(identity[key]) for key in ("along", "ignores") if key in identity
    }
    name = [settings.pop("name")] if "name" in settings else []
    return ", ".join([*name, *(f"{key} = {value}" for key, value in settings.items())])
