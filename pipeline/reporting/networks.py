"""Both papers' Table 1."""

import json

import pandas as pd
import xarray as xr

from spreadlab.reporting.parts import ReportTable

_COLUMNS = {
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
    about = json.loads(ds.attrs["networks"])
    titles = sorted(about, key=lambda title: list(about[title].get("at", {}).values()))
    described = [title for title in titles if "statistics" in about[title]]
    ordered = [t for label in ds.network.values for t in described if about[t]["network"] == label]
    labels = pd.Index(ordered, name="network")
    columns = [*_COLUMNS, "components", "largest_component", "sampled_sources"]
    data = pd.DataFrame([about[label]["statistics"] for label in labels], labels, columns)
    shown = {title: data[key].map(f"{{:{form}}}".format) for key, (title, form) in _COLUMNS.items()}
    caption = "The networks (Table 1). A model's figures are those of its first graph."
    if data.sampled_sources.any():
        caption += (
            f" On {', '.join(labels[data.sampled_sources > 0])}, the mean distance is estimated "
            "from a sample, and the diameter is a lower bound."
        )
    return ReportTable(f"{kind}-networks", caption, data, pd.DataFrame(shown))
