"""Reading the networks, rankings and modifications of a study that ranks."""

from collections.abc import Iterator, Mapping
from typing import Any

from spreadlab.engine.kind import Request
from spreadlab.inputs.networks import NetworkSource, network_source
from spreadlab.inputs.rankings import Ranking, choose_ranking
from spreadlab.inputs.stage_functions import Modification, choose_modification
from spreadlab.inputs.values import whole_number
from spreadlab.tasks.graph.network import Network


def read_network(argument: Any, request: Request) -> NetworkSource:
    reading = {option: request.options.get(option) for option in ("directed", "weights")}
    return network_source(argument, request.folder, **reading)


def read_ranking(argument: Any, request: Request) -> Ranking:
    """The networks must have been read before."""
    return choose_ranking(argument, _Graphs(request), request.folder)


def read_modification(argument: Any, request: Request) -> Modification:
    return choose_modification(argument, request.folder)


class _Graphs(Mapping[str, Network]):
    """Each network's graph, drawn only for a ranking that is given for it."""

    def __init__(self, request: Request) -> None:
        self._entries, self._seed = request.entries["network"], request.options.get("seed", 0)

    def __getitem__(self, label: str) -> Network:
        return self._entries[label].first.draw(whole_number("seed", self._seed))

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
