"""Getting one graph ranked, once, before anything is played on it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, literal, new_family, step
from spreadlab.inputs.choices import Choice
from spreadlab.inputs.rankings import Entrant, GivenScores
from spreadlab.kinds.competition import matches
from spreadlab.tasks.influence.competition.assign import check_size
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.rankings import RANKINGS, SPLIT, TEN

if TYPE_CHECKING:
    from spreadlab.kinds.competition.contest import Contest


class Arena:
    """One graph of a contest, and the scores that have come in for it, by name."""

    def __init__(self, contest: "Contest", label: str, seed: int, executor: Executor) -> None:
        source = contest.networks[label]
        self.contest, self.label, self.executor = contest, label, executor
        self.network = contest.samples[label] if seed == contest.seed else source.draw(seed)
        self.key = source.stream_key(self.network), seed
        self.scores: dict[str, np.ndarray] = {}
        self.failed: dict[str, str] = {}
        self._needed: dict[str, tuple[str, Entrant]] = {}

    def name_of(self, label: str) -> str:
        """Protocols treat some built-ins specially, whatever the user has labelled them."""
        ranking = self.contest.rankings[label]
        plain = ranking.builtin and ranking.identity == {"name": ranking.builtin} | ranking.defaults
        return ranking.builtin if plain else f"own {label}"

    def need(self, labels: Iterable[str], protocol: Protocol, pairs: Collection[Any] = ()) -> None:
        """Ask for these rankings, and for all ten if the ties of any pair are chained."""
        check_size(self.network.n_nodes, protocol)
        for label in labels:
            self._needed[self.name_of(label)] = label, self.contest.rankings[label]
        among_ten = any({self.name_of(a), self.name_of(b)} <= set(TEN) for a, b in pairs)
        if among_ten and protocol.ties == "chained":
            for name in TEN:
                self._needed.setdefault(name, (name, Choice(name, RANKINGS[name], name, {})))

    def ranking_jobs(self, *, builtin: bool) -> Iterator[Job]:
        for name, (label, ranking) in self._needed.items():
            if isinstance(ranking, GivenScores):
                self.scores[name] = ranking.scores[self.label]
            elif (ranking.builtin is not None) == builtin:
                yield _RankingJob(self, name, replace(ranking, label=label))

    def is_ranked(self, *, builtin: bool) -> bool:
        return all(
            name in self.scores or name in self.failed
            for name, (_, ranking) in self._needed.items()
            if (ranking.builtin is not None) == builtin
        )

    @property
    def field(self) -> matches.Field:
        target = self.contest.targets.get(self.label)
        return matches.Field(self.network, self.key, self.scores, target)

    @cached_property
    def shared_network(self) -> Any:
        return self.executor.share(self.network)

    @cached_property
    def shared_field(self) -> Any:
        return self.executor.share(self.field)


class _RankingJob(Job):
    def __init__(self, arena: Arena, name: str, ranking: Choice) -> None:
        self._arena, self._name, self._ranking = arena, name, ranking

    def task(self) -> Delayed:
        arena, name = self._arena, self._name
        if name not in SPLIT:
            ranking = literal(self._ranking)
            at = {"network": arena.label, "ranking": self._ranking.label}
            return step(
                matches.rank, arena.shared_network, ranking, arena.key, literal((self.watch, at))
            )
        family = new_family()
        parts = [
            step(matches.rank_part, arena.shared_network, name, part, family=family)
            for part in SPLIT[name].parts(arena.network)
        ]
        return step(matches.rank_whole, arena.shared_network, name, *parts)

    def finish(self, result: np.ndarray) -> None:
        self._arena.scores[self._name] = result

    def without(self, labels: Mapping[str, Any], cause: str) -> Job | None:
        if labels.get("ranking") != self._ranking.label:
            return self
        self.give_up(cause)
        return None

    def give_up(self, cause: str) -> None:
        self._arena.failed[self._name] = f"the ranking {self._ranking.label!r} failed: {cause}"
