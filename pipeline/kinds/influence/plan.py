"""A plain study of influence: its checks, its jobs and its cost."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from spreadlab.engine.blocks import Pace
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.kind import Plan, Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.inputs.networks import FixedNetwork
from spreadlab.kinds.costs import ranking_seconds, warm_seconds
from spreadlab.kinds.influence.repeat import Repeat
from spreadlab.kinds.influence.table import JUDGEMENTS
from spreadlab.kinds.ranked_map import RankedMap
from spreadlab.kinds.turns import in_turns
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.omissions import forms_lacking
from spreadlab.tasks.influence.rankings import LEFT_OUT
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


class Examination(Plan):
    """Every ranking is made on every map, and judged on the true network at every rate."""

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        (self._spread,) = self.chosen["spread"].values()
        k = max(self.axes["k"])
        for name, network in self.samples.items():
            if k > network.n_nodes:
                raise InputError(f"k is {k:,}, but {name!r} has only {network.n_nodes:,} nodes")
            self.model(network, max(self.axes["infection"]), repr(name))
            for label, entrant in self.chosen["ranking"].items():
                if entrant.given and not isinstance(self.chosen["network"][name], FixedNetwork):
                    raise InputError(
                        f"the ranking {label!r} is given for one graph, but {name!r} is a model "
                        "that draws a new one for each repeat: rank by a function"
                    )
                entrant.check_size(name, k)
        self._lacks = {
            forms_lacking(label, LEFT_OUT.get(entrant.builtin or "", ()), network): None
            for label, entrant in self.chosen["ranking"].items()
            for network in self.samples.values()
        }
        nodes = np.mean([network.n_nodes for network in self.samples.values()])
        self.weight = self.count(JUDGEMENTS) * nodes / _WORTH_PROCESSES

    def model(self, network: Network, infection: float, name: str = "") -> dict[str, Any]:
        """The arguments of `contagion_of`."""
        if self._spread.builtin != "sir":
            return {"spread": self._spread.builtin}
        chance, duration = infection_at(infection, network, name), self._spread.identity["duration"]
        return {"spread": "sir", "infection": chance, "duration": duration}

    def identity(self, axis: str, label: str) -> dict[str, Any]:
        identity = super().identity(axis, label)
        ignoring = axis == "spread" and identity["name"] != "sir"
        return identity | {"ignores": ["infection"]} if ignoring else identity

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        return filter(None, self._lacks)

    def jobs(self, ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
        a_repeat = self.count(JUDGEMENTS) // (len(self.axes["repeat"]) * len(self.samples))
        held = a_repeat * max(network.n_nodes for network in self.samples.values())
        room = max(_MOST_SCORES_HELD // held, 1)
        return in_turns(self._repeats(ledger, executor), lambda: min(executor.threads + 1, room))

    def _repeats(self, ledger: Ledger, executor: Executor) -> Iterator[Iterator[Job | None]]:
        dim, current = JUDGEMENTS.dims.index("repeat"), None
        for block in ledger.pending(self, JUDGEMENTS):
            (name,) = block.axes["network"]
            source, sample = self.chosen["network"][name], self.samples[name]
            if name != current:
                current, fixed = name, RankedMap(sample, {"network": name}, executor)
                least = max(_FIRST_BLOCK // (self.at["runs"] * sample.n_nodes), 1)
                pace = Pace(least, 8 * sample.n_nodes, executor.block_size)
            for place, number in enumerate(block.axes["repeat"]):
                wanted = block.wanted.take([place], dim)
                if not wanted.any():
                    continue
                true_map = fixed
                if not isinstance(source, FixedNetwork):
                    true_map = RankedMap(source.draw(number), fixed.at, executor)
                one = replace(block, axes=block.axes | {"repeat": [number]}, wanted=wanted)
                yield Repeat(self, one, true_map).jobs(ledger, executor, pace)

    def seconds(self) -> float:
        """Scaled up from one batch of runs, and a part of each costly ranking."""
        rng, seconds = np.random.default_rng(0), 0.0
        maps = len(self.axes["modification"]) * len(self.axes["d_J"])
        rankings, batches = self.chosen["ranking"].values(), self.at["runs"] / WORD
        for network in self.samples.values():
            top = np.argsort(-network.degrees)[: max(self.axes["k"])]
            for infection in self.axes["infection"]:
                contagion = contagion_of(network, **self.model(network, infection))
                seconds += 2 * batches * warm_seconds(influences, contagion, WORD, rng)
                reaching = warm_seconds(reaches, contagion, [top] * len(rankings), WORD, rng)
                seconds += maps * batches * reaching
            seconds += maps * ranking_seconds(rankings, network)
        return seconds * len(self.axes["repeat"])
