"""What the kinds of study that judge rankings have in common: some axes, checks and costs."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from timeit import timeit
from typing import Any
from weakref import WeakKeyDictionary

from spreadlab.engine.executors import Executor
from spreadlab.engine.kind import Axis, Plan, Request, Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.engine.requests import requested_network
from spreadlab.inputs.rankings import Ranking, choose_ranking
from spreadlab.inputs.stage_functions import choose_modification
from spreadlab.inputs.values import fractions, trials, whole_number
from spreadlab.kinds.ranking_jobs import Awaited, RankedMap
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.omissions import forms_lacking
from spreadlab.tasks.streams import stream

# The rankings made so far for each group. A ledger lasts for one run.
_KEPT: WeakKeyDictionary[Ledger, dict[str, dict[Hashable, Awaited]]] = WeakKeyDictionary()


def ranking_axes(rankings: Sequence[str]) -> tuple[Axis, ...]:
    """With these as the default rankings."""
    return (
        Axis("repeat", 10, "repeats", read=trials),
        Axis("modification", "hide", choose=lambda x, asked: choose_modification(x, asked.folder)),
        Axis("d_J", 0, read=partial(fractions, interval="[0, 1)")),
        Axis("network", keyword="networks", choose=requested_network),
        Axis("ranking", rankings, "rankings", choose=_ranking),
    )


def _ranking(argument: Any, request: Request) -> Ranking:
    return choose_ranking(argument, _Graphs(request), request.folder)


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


class RankingPlan(Plan):
    """Rankings are made on a map of each network, and judged on the true one."""

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.networks, rankings = self.chosen["network"], self.chosen["ranking"].items()
        self.rankings = {label: replace(each, label=label) for label, each in rankings}
        self.notes: list[str] = []

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        return iter(self.notes)

    def refuse_given(self, other_graphs: str) -> None:
        for label, ranking in self.rankings.items():
            if ranking.given:
                raise InputError(
                    f"the ranking {label!r} is given for one graph: with {other_graphs}, rank by a "
                    "function"
                )

    def note_left_out(self, network: Network) -> None:
        """Which rankings go without direction or weights. Raises if one has nothing to go by."""
        lines = (forms_lacking(key, each.left_out, network) for key, each in self.rankings.items())
        self.notes += filter(None, lines)

    def true_map(
        self, label: str, network: Network, ledger: Ledger, executor: Executor
    ) -> RankedMap:
        kept = _KEPT.setdefault(ledger, {}).setdefault(self.group, {})
        return RankedMap(network, {"network": label}, executor, kept)

    def ranking_seconds(self, ranking: Ranking, name: str, ks: Sequence[int]) -> float:
        """To rank that network for each k. A ranking in parts is scaled up from one of them."""
        network, split, rng = self.samples[name], ranking.split, stream("sample")
        if split and (parts := split.parts(network)):
            return len(parts) * warm_seconds(split.compute, network, parts[0])
        calls = [partial(ranking.rank, name, network, k, rng) for k in sorted(ks, reverse=True)]
        others = calls[1:] if ranking.picks else []
        return warm_seconds(calls[0]) + sum(timeit(each, number=1) for each in others)


def warm_seconds(function: Callable[..., object], *arguments: object) -> float:
    """The first call compiles."""
    function(*arguments)
    return timeit(partial(function, *arguments), number=1)
