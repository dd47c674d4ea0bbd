"""A plain study of influence: its checks, its jobs and its cost."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spreadlab.engine.blocks import Pace
from spreadlab.engine.executors import Executor
from spreadlab.engine.kind import Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.inputs.networks import FixedNetwork
from spreadlab.kinds.influence.jobs import Repeat
from spreadlab.kinds.ranking_jobs import Jobs, by_trial, in_turns
from spreadlab.kinds.ranking_study import RankingPlan, warm_seconds
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.spreading.influence import influences
from spreadlab.tasks.influence.spreading.live_links import WORD
from spreadlab.tasks.influence.spreading.models import contagion_of, infection_at
from spreadlab.tasks.influence.spreading.reach import reaches

# Judgements times nodes: about ten seconds.
_WORTH_PROCESSES = 2_000_000
# Judgements times runs times nodes: about a second. The blocks after it are timed.
_FIRST_BLOCK = 100_000_000
# The repeats under way hold their rankings in the driver, up to about this many scores.
_MOST_SCORES_HELD = 50_000_000
# Other functions take `infection` as a chance, and so low a one was probably meant as that.
_MISTAKEN_FOR_A_CHANCE = 0.3


class InfluencePlan(RankingPlan):
    """Every ranking is made on every map, and judged on the true network at every rate."""

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        (self._spread,) = (each.identity for each in self.chosen["spread"].values())
        k, infection = max(self.axes["k"]), max(self.axes["infection"])
        for name, network in self.samples.items():
            if k > network.n_nodes:
                raise InputError(f"k is {k:,}, but {name!r} has only {network.n_nodes:,} nodes")
            chance = self.model(network, infection, repr(name)).get("infection")
            if chance and infection <= _MISTAKEN_FOR_A_CHANCE:
                self.notes.append(
                    f"infection is in multiples of the epidemic threshold: on {name!r}, "
                    f"{infection:g} is a chance of {chance:.2g}, at which little spreads."
                )
            if not isinstance(self.networks[name], FixedNetwork):
                self.refuse_given(f"the model {name!r}, which draws a new one for each repeat")
            for ranking in self.rankings.values():
                ranking.check_size(name, k)
            self.note_left_out(network)
        nodes = np.mean([network.n_nodes for network in self.samples.values()])
        self.weight = self.count(self.tables[0]) * nodes / _WORTH_PROCESSES

    def model(self, network: Network, infection: float, name: str = "") -> dict[str, Any]:
        """The arguments of `contagion_of`."""
        if self._spread["name"] != "sir":
            return {"spread": self._spread["name"]}
        chance = infection_at(infection, network, name)
        return {"spread": "sir", "infection": chance, "duration": self._spread["duration"]}

    def identity(self, axis: str, label: str) -> dict[str, Any]:
        identity = super().identity(axis, label)
        ignoring = axis == "spread" and identity["name"] != "sir"
        return identity | {"ignores": ["infection"]} if ignoring else identity

    def jobs(self, ledger: Ledger, executor: Executor) -> Jobs:
        a_repeat = self.count(self.tables[0]) // (len(self.axes["repeat"]) * len(self.samples))
        held = a_repeat * max(network.n_nodes for network in self.samples.values())
        room = max(_MOST_SCORES_HELD // held, 1)
        return in_turns(self._repeats(ledger, executor), lambda: min(executor.threads + 1, room))

    def _repeats(self, ledger: Ledger, executor: Executor) -> Iterator[Jobs]:
        current = None
        for pending in ledger.pending(self, self.tables[0]):
            (name,) = pending.axes["network"]
            source, sample = self.networks[name], self.samples[name]
            if name != current:
                current, true_map = name, self.true_map(name, sample, ledger, executor)
                least = max(_FIRST_BLOCK // (self.at["runs"] * sample.n_nodes), 1)
                pace = Pace(least, 8 * sample.n_nodes, executor.block_size)
            for number, block in by_trial(pending):
                if not isinstance(source, FixedNetwork):
                    true_map = self.true_map(name, source.draw(number), ledger, executor)
                yield Repeat(self, block, true_map).jobs(ledger, pace)

    def seconds(self) -> float:
        """Scaled up from one batch of runs, and from each ranking."""
        rng, seconds, ks = np.random.default_rng(0), 0.0, self.axes["k"]
        repeats, maps = (
            len(self.axes["repeat"]),
            len(self.axes["modification"]) * len(self.axes["d_J"]),
        )
        for name, network in self.samples.items():
            models = [self.model(network, infection) for infection in self.axes["infection"]]
            tops = [np.argsort(-network.degrees)[: max(ks)]] * len(self.rankings)
            for contagion in (contagion_of(network, **model) for model in models):
                a_batch = 2 * warm_seconds(influences, contagion, WORD, rng)
                a_batch += maps * warm_seconds(reaches, contagion, tops, WORD, rng)
                seconds += repeats * self.at["runs"] / WORD * a_batch
            one_map = isinstance(self.networks[name], FixedNetwork) and not any(self.axes["d_J"])
            for ranking in self.rankings.values():
                calls = 1 if one_map and not ranking.draws else repeats * maps
                told = [ranking.told(**each) for each in models if ranking.follows_the_model]
                for each in told or [ranking]:
                    seconds += calls * self.ranking_seconds(each, name, ks)
        return seconds
