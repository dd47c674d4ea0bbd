"""Matches to look at. A store keeps no opinions, so they are played again."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.drawing.selection import identities, setting_text, settings
from spreadlab.io.datasets import DATASETS
from spreadlab.kinds.competition import match_figures, significance
from spreadlab.kinds.competition.jobs import CHALLENGERS, MOST_NODES_REPLAYED
from spreadlab.kinds.competition.matches import Pair
from spreadlab.kinds.competition.performance import setting_axes
from spreadlab.kinds.competition.replay import Replay, one_plan, replays
from spreadlab.reporting.parts import Picture, Remark
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.versions import RESULTS_VERSIONS

_OWN_MAP = "sl.plot.opinions(sl.replay(...)) draws any match."


def featured_match(ds: xr.Dataset) -> Iterator[Picture | Remark]:
    """A challenger's against each opponent, or else a typical one between built-in rankings."""
    if not ds.coverage.notnull().any():
        return
    for here, about in _settings_to_draw(ds):
        try:
            if pictures := _of_a_challenger(here, about) or _typical(here, about):
                yield from pictures
                return
        except InputError as error:
            yield Remark(f"No match could be played again for an opinion map: {error}. {_OWN_MAP}")
            return
    yield Remark(
        "An opinion map needs a match of a built-in ranking against another or a challenger, on a "
        f"network from the catalogue with at most {MOST_NODES_REPLAYED:,} nodes. {_OWN_MAP}"
    )


def _settings_to_draw(ds: xr.Dataset) -> Iterator[tuple[xr.Dataset, dict[str, Any]]]:
    """The mesh first, which lies in a plane; then the models, which need no download."""
    fitting = [
        about
        for about in json.loads(ds.attrs["networks"]).values()
        if about.get("catalogue") in (*MODELS, *DATASETS)
        and about["statistics"]["nodes"] <= MOST_NODES_REPLAYED
    ]
    fitting.sort(key=lambda about: (about["catalogue"] != "mesh", about["catalogue"] in DATASETS))
    found = settings(ds.coverage, ["network", *setting_axes(ds)])
    found.sort(key=lambda setting: setting.get("d_J", 0))
    for about in fitting:
        place = {"network": about["network"], **about.get("at", {})}
        yield from ((ds.sel(each), about) for each in found if place.items() <= each.items())


def _of_a_challenger(here: xr.Dataset, about: dict[str, Any]) -> list[Picture]:
    for label in here.ranking.values[significance.challengers(here)].tolist():
        rankings = _built_in_rankings(here)
        entries = dict.fromkeys(here.repeat.values.tolist(), rankings.pop(label, None))
        setting = _setting(here) | {"ranking": label}
        for text, nodes in about.get(CHALLENGERS, {}).items():
            at = json.loads(text)
            if at["repeat"] in entries and at | setting == setting | at:
                entries[at["repeat"]] = {"nodes": nodes}
        for repeat in (repeat for repeat, entry in entries.items() if entry):
            won = here.coverage.sel(ranking=label, opponent=list(rankings), repeat=repeat)
            if not (won := won.dropna("opponent")).size:
                continue
            opponents = won.sortby(won.mean("priority")).opponent.values.tolist()
            pairs = [pair for each in opponents for pair in ((label, each), (each, label))]
            matches = _replayed(here, about, rankings | {label: entries[repeat]}, pairs, repeat)
            strongest = f"{label} picks first, against the opponent that it did worst against."
            return [
                _opinions(matches[0], here, repeat, strongest),
                Picture(
                    "course",
                    f"{label} against each built-in opponent in that repeat, sweep by sweep.",
                    partial(match_figures.challenges, matches, label),
                ),
            ]
    return []


def _typical(here: xr.Dataset, about: dict[str, Any]) -> list[Picture]:
    rankings = _built_in_rankings(here)
    played = here.coverage.sel(priority="first", ranking=list(rankings), opponent=list(rankings))
    margins = abs(played.values.ravel() - 50)
    if not (finished := np.count_nonzero(~np.isnan(margins))):
        return []
    chosen = played[
        np.unravel_index(np.argsort(margins, kind="stable")[finished // 2], played.shape)
    ]
    pair, repeat = (chosen.ranking.item(), chosen.opponent.item()), chosen.repeat.item()
    (match,) = _replayed(here, about, rankings, [pair], repeat)
    return [
        _opinions(match, here, repeat, f"{match.first} picks first. The margin is the median one."),
        Picture("course", "The same match, sweep by sweep.", partial(match_figures.course, match)),
    ]


def _opinions(match: Replay, here: xr.Dataset, repeat: int, which: str) -> Picture:
    caption = f"Final opinions at {setting_text(_setting(here))}, in repeat {repeat}."
    return Picture("opinions", f"{caption} {which}", partial(match_figures.opinions, match))


def _setting(here: xr.Dataset) -> dict[str, Any]:
    return {str(axis): label.item() for axis, label in here.coords.items() if not label.ndim}


def _argument(here: xr.Dataset, axis: str, label: str) -> dict[str, Any]:
    """A stored identity as a study would have it."""
    identity = identities(here, axis)[label]
    along = {name: here[name].item() for name in identity.pop("along", ())}
    return {key: identity[key] for key in identity.keys() - {"results_version", "target"}} | along


def _built_in_rankings(here: xr.Dataset) -> dict[str, dict[str, Any]]:
    """A store holds nobody's code, and a built-in of another results version plays otherwise."""
    return {
        label: _argument(here, "ranking", label)
        for label, identity in identities(here, "ranking").items()
        if label in here.indexes["ranking"] and "name" in identity
        if identity.get("results_version") == RESULTS_VERSIONS.get(("ranking", identity["name"]))
    }


def _replayed(
    here: xr.Dataset,
    about: dict[str, Any],
    rankings: dict[str, Any],
    pairs: list[Pair],
    repeat: int,
) -> list[Replay]:
    at = {"d_J": 0} | json.loads(here.attrs["settings"]) | _setting(here)
    network = _argument(here, "network", at["network"])
    study: dict[str, Any] = {key: network.pop(key) for key in ("seed", "redraw") if key in network}
    if at["d_J"]:
        study |= {
            "d_J": at["d_J"],
            "modification": _argument(here, "modification", at["modification"]),
        }
        if "code" in study["modification"]:
            raise InputError("the store does not hold the code of its modification")
    study |= {
        "networks": [network if about["catalogue"] in MODELS else about["catalogue"]],
        "rankings": {label: rankings[label] for pair in pairs for label in pair},
        "protocol": {"stored": _argument(here, "protocol", at["protocol"])},
    }
    matches = replays(one_plan(study), pairs, repeat)
    stored = here.coverage.sel(priority="first", repeat=repeat)
    for match in matches:
        if match.coverage.iloc[-1] != stored.sel(ranking=match.first, opponent=match.second):
            raise InputError("it did not end as the stored one did")
    return matches
