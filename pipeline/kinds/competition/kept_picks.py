"""A challenger's top nodes, kept so that a report can replay its matches without its code."""

import json
from collections.abc import Mapping
from typing import Any

from spreadlab.engine.ledger import Ledger
from spreadlab.kinds.competition.lineup import Lineup
from spreadlab.storage.schema import Axes
from spreadlab.tasks.influence.competition.assign import best_first, picks_needed

# Ranking a larger network again could take longer than the rest of the report.
MOST_NODES = 20_000
_NOTE = "challengers"


def note_challengers_picks(lineup: Lineup, ledger: Ledger, axes: Axes) -> None:
    """Only in the first repeat, on the true map of a network that a report can have again."""
    contest = lineup.contest
    (protocol,), (network,), (repeat,) = axes["protocol"], axes["network"], axes["repeat"]
    label, n = contest.options["challenger"], contest.samples[network].n_nodes
    if label is None or contest.names.get(label) not in lineup.scores or contest.at["d_J"]:
        return
    can_be_had = contest.networks[network].catalogue_name and n <= MOST_NODES
    if not can_be_had or contest.rankings[label].builtin or repeat != min(contest.axes["repeat"]):
        return
    field = lineup.field()
    order = best_first(field.scores[contest.names[label]], lineup.protocol, field.tie_order)
    nodes = field.network.labels[order[: picks_needed(n, lineup.protocol)]].tolist()
    at = json.dumps(
        {**contest.at, "protocol": protocol, "ranking": label, "repeat": repeat}, sort_keys=True
    )
    kept = ledger.about(contest, network).get(_NOTE, {})
    ledger.describe(contest, network, **{_NOTE: kept | {at: nodes}})


def kept_picks(about: Mapping[str, Any], setting: Mapping[str, Any]) -> dict[int, list[Any]]:
    """By repeat, from a store's notes on a network. `setting` holds the challenger as `ranking`."""
    kept = ((json.loads(at), nodes) for at, nodes in about.get(_NOTE, {}).items())
    return {
        at["repeat"]: nodes
        for at, nodes in kept
        if all(at.get(axis, label) == label for axis, label in setting.items())
    }
