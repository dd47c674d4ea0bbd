"""The study of influence, as the engine sees it."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import xarray as xr

from spreadlab.engine.audit import CHECKSUM
from spreadlab.engine.kind import Axis, Kind, Request, Variant
from spreadlab.inputs.choices import Choice, checked, choose
from spreadlab.inputs.values import amounts, counts
from spreadlab.kinds.influence.plan import InfluencePlan
from spreadlab.kinds.influence.tables import printed
from spreadlab.kinds.ranking_study import ranking_axes
from spreadlab.storage.schema import Table, Variable
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.influence.spreading.models import SPREADS
from spreadlab.tasks.influence.spreading.rankings import Runs

_RANKINGS = ("degree", "k_shell", "betweenness", "pagerank", "eigenvector", "gravity", "voterank")
_INFECTIONS, _KS = [0.8, 1.0, 1.5, 2.0], [1, 10, 50]


def _of_scores(meaning: str) -> Variable:
    """The same for any k. A picked set has none, and no τ_b exists where all nodes tie."""
    return Variable(meaning, shared=True, optional=True)


_JUDGEMENTS = Table(
    "state",
    "judgements",
    ("network", "infection", "modification", "d_J", "repeat", "ranking", "k"),
    {
        "reach": Variable("mean number of nodes that the top k reach together"),
        "imprecision": Variable("share of the true top k's influence that the top k lack"),
        "kendall": _of_scores("Kendall's τ_b between the scores and the influences"),
        "kendall_a": _of_scores("Kendall's τ_a between the scores and the influences"),
        "monotonicity": _of_scores("square of the share of pairs of nodes that are not tied"),
        "ceiling": _of_scores("τ_b between two independent estimates of the influences"),
        "ceiling_a": _of_scores("τ_a between two independent estimates of the influences"),
        "chance": _of_scores("under sir, the chance of infection that `infection` comes to"),
        CHECKSUM: Variable(
            "of what the ranking gave, to notice edits", optional=True, internal=True
        ),
    },
    trial="repeat",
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
        Axis("infection", read=amounts),
        Axis("k", read=counts),
        Axis("runs", 1000, read=counts),
        *ranking_axes(_RANKINGS),
    )
    tables = (_JUDGEMENTS,)

    def complete(self, request: Request) -> None:
        labels, spreads = request.labels, request.entries["spread"].values()
        checked(self.name, {"runs": max(labels["runs"])}, {"runs": Runs})
        has_rate = any(each.first.identity["name"] == "sir" for each in spreads)
        if labels["infection"] == [None]:
            labels["infection"] = list(_INFECTIONS) if has_rate else [1.0]
        elif not has_rate:
            raise InputError("infection is a setting of the spread 'sir' alone: leave it out")
        if labels["k"] == [None]:
            most = max(min(_limits_of_k(request)), 1)
            labels["k"] = list(dict.fromkeys(min(k, most) for k in _KS))

    def plan(self, variant: Variant) -> InfluencePlan:
        return InfluencePlan(variant)

    def printed(self, ds: xr.Dataset) -> str:
        return printed(ds)

    # These load matplotlib, which a run does not need.

    def sections(self, ds: xr.Dataset) -> Iterator[Any]:
        from spreadlab.kinds.influence.sections import sections

        return sections(ds)

    def live_figure(self, ds: xr.Dataset) -> Any:
        from spreadlab.kinds.influence.figures import influence

        return influence(ds, "gain")
