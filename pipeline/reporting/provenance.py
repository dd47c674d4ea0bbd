"""Where a store's results came from, and whom to cite for them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import xarray as xr

from spreadlab.drawing.selection import catalogue, identities
from spreadlab.io.datasets import DATASETS

_METHODS = {
    "lptva": "Pinto, Thiran and Vetterli, Phys. Rev. Lett. 109, 068702 (2012)",
    "gmla": "Paluch, Lu, Suchecki, Szymański and Hołyst, Sci. Rep. 8, 2508 (2018)",
    "pearson": "Xu, Teng, Zhou, Peng, Zhang and Zhang, Physica A 527, 121267 (2019)",
    "effective_distance": "Brockmann and Helbing (2013); Iannelli and others (2017)",
    "jordan": "Zhu and Ying (2016)",
    "rumor_centrality": "Shah and Zaman (2011)",
    "netsleuth": "Prakash, Vreeken and Faloutsos (2012)",
}


def citations(groups: Mapping[str, xr.Dataset]) -> dict[str, str]:
    """What was used, and its reference."""
    cited: dict[str, str] = {}
    for ds in groups.values():
        methods = {identity.get("name") for identity in identities(ds, "locator").values()}
        cited |= {f"The method {name}": _METHODS[name] for name in _METHODS if name in methods}
    for ds in groups.values():
        names = [name for name in catalogue(ds).values() if name and name in DATASETS]
        cited |= {f"The network {name}": DATASETS[name].citation for name in names}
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
