"""Getting the rankings of one repeat made, on the map that they are to see."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import literal, step
from spreadlab.inputs.rankings import Ranking
from spreadlab.kinds.competition.field import Conditions, Field, set_up
from spreadlab.kinds.ranked_map import Awaited, RankedMap
from spreadlab.tasks.influence.competition.assign import check_size, picks_needed
from spreadlab.tasks.influence.ranked import Ranked
from spreadlab.tasks.influence.rankings import TEN

if TYPE_CHECKING:
    from spreadlab.kinds.competition.contest import Contest


class Lineup:
    """The rankings of one repeat on one network under one protocol, by `Contest.names`.

    `map` must be settled before the `rankings` are asked for, and they before the `field`.
    """

    def __init__(
        self,
        contest: "Contest",
        true_map: RankedMap,
        protocol: str,
        repeat: int,
        executor: Executor,
    ) -> None:
        self.contest, self._true, self._executor = contest, true_map, executor
        self.protocol, network = contest.protocols[protocol], true_map.at["network"]
        self.n_nodes = true_map.network.n_nodes
        check_size(self.n_nodes, self.protocol)
        self._k = picks_needed(self.n_nodes, self.protocol)
        graph = contest.networks[network].stream_key(true_map.network)
        key = graph, contest.graph_seed(network, repeat), repeat
        self._conditions = Conditions(self.protocol, key, contest.targets.get(network))
        ((label, modification),) = contest.chosen["modification"].items()
        self.map = true_map.wrong(label, modification, contest.at["d_J"], key)
        self._names: dict[str, None] = {}

    def enter(self, labels: Collection[str], *, match: bool) -> list[str]:
        """The names of the rankings that one result needs: all ten, if its ties are chained."""
        names = [self.contest.names[label] for label in labels]
        if match and self.protocol.ties == "chained" and {*names} <= {*TEN}:
            names += TEN
        self._names |= dict.fromkeys(names)
        return names

    @cached_property
    def rankings(self) -> dict[str, Awaited]:
        """Empty if there is no map."""
        names = self._names if self.map.result else ()
        return {name: self.ranking(self.contest.entrants[name]) for name in names}

    def ranking(self, entrant: Ranking) -> Awaited:
        # A built-in picker's first draw is its order of ties, which is then everyone's.
        ties = entrant.picks and entrant.builtin
        purpose = ["ties"] if ties else ["ranking", entrant.builtin or "own"]
        key = *purpose, *self._conditions.key
        return self.map.result.ranked(entrant.label, entrant, self._k, key)

    def own_rankings(self) -> dict[str, Awaited]:
        own = {self.contest.names[label] for axis, label in self.contest.own if axis == "ranking"}
        return {name: ranking for name, ranking in self.rankings.items() if name in own}

    def have_one_top(self, one: Ranked, other: Ranked) -> bool:
        tie_order = np.arange(self.n_nodes)
        return np.array_equal(one.top(self._k, tie_order), other.top(self._k, tie_order))

    def lacking(self, names: Collection[str]) -> Awaited | None:
        """The map or ranking that did not come, if any."""
        needed = [self.map, *(self.rankings[name] for name in names if self.rankings)]
        return next((each for each in needed if each.result is None), None)

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        made = {name: each.result for name, each in self.rankings.items() if each.result}
        return {name: each.as_scores(self.n_nodes) for name, each in made.items()}

    def field(self) -> Field:
        return set_up(self._true.network, self.map.result.network, self.scores, self._conditions)

    def field_task(self) -> Delayed:
        """The same on a worker. New keys keep a retry from being answered with the old failure."""
        networks = self._true.shared, self.map.result.shared
        return step(set_up, *networks, self._shared_scores, literal(self._conditions))

    @cached_property
    def _shared_scores(self) -> Any:
        return self._executor.share(self.scores)
