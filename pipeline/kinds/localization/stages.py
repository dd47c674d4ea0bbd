"""build → propagate → perturb → localize → score, for a block of cells.

Each graph, spread and modified graph is made once for all the cells that use it. Each is drawn from
a stream keyed on values, so a cell's result is the same in any block.
"""

import json
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from itertools import chain
from typing import Any

import numpy as np

from spreadlab.engine.block_jobs import Computed
from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import Recorder, Watch
from spreadlab.kinds.localization.products import Answer, Map, World
from spreadlab.kinds.localization.trials import Labels, Made, Setup, Trials
from spreadlab.storage.schema import State
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.observe import stopped, stopping_time
from spreadlab.tasks.localization.propagate import observer_count
from spreadlab.tasks.streams import stream


def _stage(fill_in: Callable[[Trials], None]) -> Callable[[Trials], Trials]:
    """Time a stage, and give it a copy to fill in, since Dask may run a task twice."""

    @wraps(fill_in)
    def stage(before: Trials) -> Trials:
        started = time.perf_counter()
        copies = {name: getattr(before, name).copy() for name in ("state", "failures", "made")}
        with before.watch.opened() as recorder:
            trials = replace(before, recorder=recorder, **copies)
            fill_in(trials)
        seconds = trials.seconds + time.perf_counter() - started
        return replace(trials, recorder=Recorder(), seconds=seconds)

    return stage


def build(setup: Setup, block: Block, watch: Watch) -> Trials:
    """Draw each seed's graph, its source, and the order in which nodes become observers."""
    state = np.where(block.wanted, np.int8(State.PENDING), np.int8(State.UNASKED))
    return _stage(lambda trials: trials.make("build", _world))(Trials(setup, block, watch, state))


def _world(trials: Trials, at: Labels) -> World:
    model = trials.chosen("network", at)
    drawn = model.draw(at["seed"])
    network = connected(drawn)
    key = model.stream_key(network), at["seed"]
    source = int(stream("source", *key).integers(network.n_nodes))
    budget = _observer_count(network, {**at, "r": max(trials.block.axes["r"])})
    observers = trials.chosen("placement", at).function(network, budget, stream("observers", *key))
    return World(key, network, network.n_nodes / drawn.n_nodes, source, observers)


def _observer_count(network: Network, at: Labels) -> int:
    return min(at["observers"] or observer_count(network.n_nodes, at["r"]), network.n_nodes)


@_stage
def propagate(trials: Trials) -> None:
    """Spread at each β, and take what the observers saw at each r."""
    trials.make("propagate", _arrival_times)
    trials.make("observe", _observations)


def spread_stream(trials: Trials, at: Labels) -> np.random.Generator:
    return stream("spread", *trials.product("build", at).key, *trials.numbers("propagate", at))


def _arrival_times(trials: Trials, at: Labels) -> np.ndarray:
    world, spread = trials.product("build", at), trials.chosen("spread", at)
    times = spread.function(world.network, world.source, at["beta"], spread_stream(trials, at))
    return stopped(times, at["stop_time"], at["stop_share"])


def _observations(trials: Trials, at: Labels) -> Observations:
    world, times = trials.product("build", at), trials.product("propagate", at)
    if at["snapshot"]:
        seen = Observations.of_snapshot(np.arange(len(times)), np.isfinite(times))
    else:
        observers = world.observers[: _observer_count(world.network, at)]
        end = stopping_time(times, at["stop_time"], at["stop_share"])
        seen = Observations.of(observers, times[observers], as_of=end if end < np.inf else None)
    beta, delay = trials.setup.told[at["beta"]]
    return replace(seen, beta=beta, delay=delay)


@_stage
def perturb(trials: Trials) -> None:
    """Modify each graph."""
    trials.make("perturb", _map)


def _map(trials: Trials, at: Labels) -> Map:
    world, modification = trials.product("build", at), trials.chosen("modification", at)
    if at["d_J"] == 0 and modification.nothing_at_zero:
        return Map(world.key, world.network)
    how = json.dumps(modification.identity, sort_keys=True)
    key = (*world.key, how, *trials.numbers("perturb", at))
    return Map(key, modification.function(world.network, at["d_J"], stream("modification", *key)))


@_stage
def localize(trials: Trials) -> None:
    """Score the suspects with each method. Cells that have the same map share the work."""
    left = np.flatnonzero(trials.state == State.PENDING)
    maps, seen = trials.by_result("perturb"), trials.by_result("observe")
    by_map: dict[Map, dict[str, dict[int, Made]]] = defaultdict(lambda: defaultdict(dict))
    for result, label in zip(left.tolist(), trials.block.labels("locator", left), strict=True):
        cells, cell = by_map[maps[result].product][label], seen[result]
        if id(cell) not in cells:
            at = {**cell.at, **maps[result].at, "locator": label}
            cells[id(cell)] = Made(cell.product, at, [])
        cells[id(cell)].results.append(result)
    trials.made["localize"] = {}
    for wrong, by_locator in by_map.items():
        shared = NetworkMap(wrong.network)
        for label, cells in by_locator.items():
            together = trials.setup.chosen["locator"][label].batched and not trials.setup.alone
            for batch in [[*cells.values()]] if together else [[each] for each in cells.values()]:
                _answer(trials, wrong, shared, batch)


def _answer(trials: Trials, wrong: Map, network_map: NetworkMap, cells: list[Made]) -> None:
    at, results = cells[0].at, [cell.results for cell in cells]
    locator, observations = trials.chosen("locator", at), [cell.product for cell in cells]
    made = trials.made["localize"]
    draws = partial(stream, "method", *wrong.key, *trials.numbers("observe", at))
    with trials.attempt("localize", at, list(chain(*results))):
        if trials.setup.alone:
            if all(each.at["locator"] != at["locator"] for each in made.values()):
                # A first call may load or compile code.
                locator.function(network_map, observations, draws)
            network_map = NetworkMap(replace(wrong.network))
        started = time.thread_time()
        scores = locator.function(network_map, observations, draws)
        seconds = time.thread_time() - started
        source = trials.product("build", at).source
        answer = Answer(scores, source, locator.needs.probabilities, seconds)
        made[len(made)] = Made(trials.changed("localize", at, answer), at, results)


def score(trials: Trials) -> Computed:
    """Take each metric of what its step made."""
    started, table = time.perf_counter(), trials.block.table
    variables = table.blank(trials.state.shape)
    state = np.where(trials.state == State.PENDING, np.int8(State.DONE), trials.state)
    for step, products in trials.made.items():
        made = [(each.product, trials.product("build", each.at)) for each in products.values()]
        # An answer has a row for each of its cells, and any other product is one row.
        rows = [
            each.results if step == "localize" else [each.results] for each in products.values()
        ]
        results = np.fromiter(chain(*chain(*rows)), np.intp)
        repeats = [len(row) for row in chain(*rows)]
        for metric in (each for each in trials.setup.metrics if each.step == step and made):
            values = np.full(state.shape, np.nan)
            measured = [
                _each_row(metric.measure(*pair), len(own))
                for pair, own in zip(made, rows, strict=True)
            ]
            values.flat[results] = np.repeat(np.concatenate(measured), repeats)
            values[state != State.DONE] = np.nan
            shared = table.variables[metric.name].shared
            variables[metric.name] = np.fmax.reduce(values, axis=-1) if shared else values
    seconds = trials.seconds + time.perf_counter() - started
    return Computed(variables | {table.state: state}, trials.failures, seconds)


def _each_row(values: Any, n_rows: int) -> Any:
    return values if isinstance(values, np.ndarray | list) else [values] * n_rows
