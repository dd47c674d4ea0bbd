"""The competition benchmark, as the engine sees it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, ClassVar, get_type_hints

import xarray as xr

from spreadlab.engine.kind import Axis, Kind, Request, Variant
from spreadlab.engine.requests import read_axis
from spreadlab.inputs.choices import checked
from spreadlab.inputs.values import trials, whole_number
from spreadlab.kinds.competition.performance import with_performance
from spreadlab.kinds.competition.plan import CompetitionPlan
from spreadlab.kinds.competition.schema import EPIDEMICS, MATCHES, OVERLAPS
from spreadlab.kinds.competition.tables import printed
from spreadlab.kinds.ranking_study import ranking_axes
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.influence.competition.protocols import PROTOCOLS, Protocol
from spreadlab.tasks.influence.rankings import TEN

_OPTION_TYPES = get_type_hints(Protocol, include_extras=True)
# A protocol's options are keys of a study too, but `rankings` means the entrants there.
_OWN_KEYS = tuple(option for option in _OPTION_TYPES if option != "rankings")


@dataclass(frozen=True)
class NamedProtocol:
    label: str
    protocol: Protocol

    @property
    def identity(self) -> dict[str, Any]:
        return asdict(self.protocol)

    @property
    def defaults(self) -> dict[str, Any]:
        """For a store from before some option existed."""
        return asdict(PROTOCOLS[self.label])


def _protocol(argument: Any, request: Request) -> NamedProtocol:
    own = dict(argument) if isinstance(argument, Mapping) else {"name": argument}
    name = own.pop("name", "fair")
    if not isinstance(name, str) or name not in PROTOCOLS:
        raise unknown_name("protocol", name, PROTOCOLS)
    changes = checked(f"protocol {name!r}", own, _OPTION_TYPES)
    return NamedProtocol(name, replace(PROTOCOLS[name], **changes))


class Competition(Kind):
    name = "competition"
    options: ClassVar = {
        "seed": 0,
        "redraw": False,
        "challenger": None,
        "target": None,
        "directed": None,
        "weights": None,
    }
    citations: ClassVar = {
        "The competition benchmark": "Topîrceanu, Competition-based benchmarking of influence "
        "ranking methods in social networks (2018)",
        "The tolerance model": "Topîrceanu, Udrescu, Vladutiu and Marculescu, PeerJ Comput. Sci. "
        "2, e42 (2016)",
    }
    axes = (
        Axis("protocol", "fair", choose=_protocol, settings=_OWN_KEYS),
        Axis("sir_run", 10, "sir_runs", read=partial(trials, least=0)),
        *ranking_axes(TEN),
        Axis("opponent", keyword="", same_as="ranking"),
        Axis("priority", ["first", "second"], keyword=""),
        # The sizes of the top sets in Figure 3.
        Axis("top", [0.01, 0.05, 0.1], keyword=""),
    )
    tables = (MATCHES, OVERLAPS, EPIDEMICS)

    def complete(self, request: Request) -> None:
        options, given = request.options, request.entries["ranking"]
        options["seed"] = whole_number("seed", options["seed"])
        options |= checked(self.name, {"redraw": options["redraw"]}, {"redraw": bool})
        challenger = options["challenger"]
        challenger = options["challenger"] = getattr(challenger, "__name__", challenger)
        if challenger is not None and list(given) == [challenger]:
            read_axis(request, self.axis("ranking"))
            request.entries["ranking"] |= given
            request.labels["ranking"] = list(request.entries["ranking"])
        labels = request.labels["ranking"]
        if challenger is not None and challenger not in labels:
            raise unknown_name("challenger", challenger, labels)
        if len(labels) < 2:
            raise InputError(
                f"a contest needs two rankings; challenger={labels[0]!r} pits this one "
                "against the paper's ten"
            )

    def plan(self, variant: Variant) -> CompetitionPlan:
        return CompetitionPlan(variant)

    def finished(self, ds: xr.Dataset) -> xr.Dataset:
        return with_performance(ds)

    def printed(self, ds: xr.Dataset) -> str:
        return printed(ds)

    # These load matplotlib, which a run does not need.

    def sections(self, ds: xr.Dataset) -> Iterator[Any]:
        from spreadlab.kinds.competition.sections import sections

        return sections(ds)

    def live_figure(self, ds: xr.Dataset) -> Any:
        from spreadlab.kinds.competition.figures import performance

        return performance(ds)
