"""The study of influence, as the engine sees it."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
import xarray as xr
from annotated_types import Ge, Gt, Lt

from spreadlab.engine.kind import Axis, Kind, Request, Variant
from spreadlab.inputs.choices import Choice, checked, choose
from spreadlab.inputs.values import fractions, trials, unrepeated
from spreadlab.kinds.influence.plan import Examination
from spreadlab.kinds.influence.table import JUDGEMENTS
from spreadlab.kinds.ranking_axes import read_modification, read_network, read_ranking
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.influence.spreading.models import SPREADS
from spreadlab.tasks.influence.spreading.rankings import Runs

_RANKINGS = ("degree", "k_shell", "betweenness", "pagerank", "eigenvector", "gravity", "voterank")
_INFECTIONS, _KS = [0.8, 1.0, 1.5, 2.0], [1, 10, 50]


def _numbers(kind: Any, key: str, given: Any) -> list[Any]:
    """Rounded, so that 0.1 + 0.2 is 0.3. A float32 goes by way of its text."""
    values = [
        float(str(each)) if isinstance(each, np.floating) else each
        for each in np.ravel(given if isinstance(given, np.ndarray) else np.array(given, object))
    ]
    if not values:
        raise InputError(f"{key} is empty: give at least one value")
    return unrepeated(
        key, [round(checked("influence", {key: x}, {key: kind})[key], 12) for x in values]
    )


def _spread(argument: Any, request: Request) -> Choice:
    name = argument.get("name") if isinstance(argument, Mapping) else argument
    if not isinstance(name, str) or name not in SPREADS:
        raise unknown_name("spread", name or argument, SPREADS)
    if isinstance(argument, Mapping) and "infection" in argument:
        raise InputError("give infection beside the spread, in multiples of the epidemic threshold")
    return choose("spread", argument, SPREADS)


def _limits_of_k(request: Request) -> Iterator[int]:
    """The size of each network, and of each set that is given."""
    yield from (each.first.draw(0).n_nodes for each in request.entries["network"].values())
    for ranking in request.entries["ranking"].values():
        yield from (len(each.picks) for each in ranking.first.given.values() if ranking.first.picks)


class Influence(Kind):
    name = "influence"
    options: ClassVar = {"directed": None, "weights": None}
    citations: ClassVar = {
        "Influence by live links": "Kempe, Kleinberg and Tardos, Maximizing the spread of "
        "influence through a social network, KDD (2003)"
    }
    axes = (
        Axis("spread", "sir", choose=_spread),
        # These two defaults depend on the other axes: see `complete`.
        Axis("infection", read=partial(_numbers, Annotated[float, Gt(0), Lt(1e9)])),
        Axis("k", read=partial(_numbers, Annotated[int, Ge(1)])),
        Axis("runs", 1000, read=partial(_numbers, Runs)),
        Axis("repeat", 10, "repeats", read=trials),
        Axis("modification", "hide", choose=read_modification),
        Axis("d_J", 0, read=partial(fractions, interval="[0, 1)")),
        Axis("network", keyword="networks", choose=read_network),
        Axis("ranking", _RANKINGS, "rankings", choose=read_ranking),
    )
    tables = (JUDGEMENTS,)

    def complete(self, request: Request) -> None:
        labels, spreads = request.labels, request.entries["spread"].values()
        has_rate = any(each.first.builtin == "sir" for each in spreads)
        if labels["infection"] == [None]:
            labels["infection"] = list(_INFECTIONS) if has_rate else [1.0]
        elif not has_rate:
            raise InputError("infection is a setting of the spread 'sir' alone: leave it out")
        if labels["k"] == [None]:
            most = max(min(_limits_of_k(request)), 1)
            labels["k"] = list(dict.fromkeys(min(k, most) for k in _KS))

    def plan(self, variant: Variant) -> Examination:
        return Examination(variant)

    # These load matplotlib, which a run does not need.

    def printed(self, ds: xr.Dataset) -> str:
        from spreadlab.kinds.influence.sections import printed

        return printed(ds)

    def sections(self, ds: xr.Dataset) -> Iterator[Any]:
        from spreadlab.kinds.influence.sections import sections

        return sections(ds)

    def live_figure(self, ds: xr.Dataset) -> Any:
        from spreadlab.kinds.influence.figures import influence

        return influence(ds, "gain")
