"""One match to look at. A store keeps no opinions, so the match is played again."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from spreadlab import plot
from spreadlab.drawing.selection import catalogue, identities
from spreadlab.io.datasets import DATASETS
from spreadlab.kinds.competition.replay import Replay, replay
from spreadlab.reporting.parts import Picture, Remark
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.influence.rankings import RANKINGS

# Ranking a larger network again could take longer than the rest of the report.
_MOST_NODES = 20_000
_OWN_MAP = "sl.plot.opinions(sl.replay(...)) draws any match."


def featured_match(ds: xr.Dataset) -> Iterator[Picture | Remark]:
    if not ds.coverage.notnull().any():
        return
    chosen = _typical_match(ds)
    if chosen is None:
        yield Remark(
            "An opinion map needs a match between two built-in rankings, on a network from the "
            f"catalogue with at most {_MOST_NODES:,} nodes. {_OWN_MAP}"
        )
        return
    try:
        match = _replayed(ds, chosen)
    except InputError as error:
        yield Remark(f"No match could be played again for an opinion map: {error}")
        return
    if match.coverage.iloc[-1] != chosen.item():
        yield Remark(f"This version of spreadlab does not replay this store's matches. {_OWN_MAP}")
        return
    yield Picture(
        "opinions",
        f"Final opinions (Figure 5) on {chosen.network.item()}, under {chosen.protocol.item()}, in "
        f"repeat {chosen.repeat.item()}, with {match.first} picking first. It is the match of "
        "median margin.",
        partial(plot.opinions, match),
    )
    yield Picture("course", "The same match, sweep by sweep.", partial(plot.course, match))


def _typical_match(ds: xr.Dataset) -> xr.DataArray | None:
    """Its coverage, labelled. Only built-ins qualify: a store holds nobody's code or graph."""
    rankings = identities(ds, "ranking")
    built_in = [label for label in ds.ranking.values if rankings[label].get("name") in RANKINGS]
    played = ds.coverage.sel(priority="first", ranking=built_in, opponent=built_in)
    for network in _networks_to_draw(ds):
        for protocol in ds.protocol.values:
            matches = played.sel(network=network, protocol=protocol)
            margins = abs(matches.values.ravel() - 50)
            if finished := np.count_nonzero(~np.isnan(margins)):
                median = np.argsort(margins, kind="stable")[finished // 2]
                return matches[np.unravel_index(median, matches.shape)]
    return None


def _networks_to_draw(ds: xr.Dataset) -> list[str]:
    """The mesh first, which lies in a plane; then the models, which need no download."""
    names, about = catalogue(ds), json.loads(ds.attrs["networks"])
    fitting = [
        label
        for label in ds.network.values
        if names.get(label) in (*MODELS, *DATASETS)
        and about[label]["statistics"]["nodes"] <= _MOST_NODES
    ]
    return sorted(fitting, key=lambda label: (names[label] != "mesh", names[label] in DATASETS))


def _replayed(ds: xr.Dataset, match: xr.DataArray) -> Replay:
    label = match.network.item()
    identity, name = identities(ds, "network")[label], catalogue(ds)[label]
    drawing: dict[str, Any] = {
        key: identity.pop(key) for key in ("seed", "redraw") if key in identity
    }
    rankings = identities(ds, "ranking")
    first, second = match.ranking.item(), match.opponent.item()
    replayed = replay(
        identity | {"name": name} if name in MODELS else name,
        rankings[first]["name"],
        rankings[second]["name"],
        repeat=match.repeat.item(),
        protocol={"stored": identities(ds, "protocol")[match.protocol.item()]},
        **drawing,
    )
    return replace(replayed, first=first, second=second)
