"""build → propagate → perturb → localize → score, for a block of cells.

Each graph, spread and modified graph is made once for all the cells that use it. Each is drawn from
a stream keyed on values, so a cell's result is the same in any block.
"""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from spreadlab.engine.ledger import Failure
from spreadlab.inputs.choices import Choice
from spreadlab.inputs.user_functions.calling import call, own_method
from spreadlab.kinds.localization.blocks import Block
from spreadlab.kinds.localization.trials import Map, Scores, Setup, Trials, World, at
from spreadlab.storage.group import blank
from spreadlab.storage.schema import CELLS, State
from spreadlab.tasks.graph.labels import node_values, same_nodes
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.perturb import component_sizes, jaccard_distance
from spreadlab.tasks.localization.propagate import observer_count
from spreadlab.tasks.localization.score import score as precision_and_rank
from spreadlab.tasks.streams import stream


class Scored(NamedTuple):
    """A block's variables of the store, what failed, and the time that it all took."""

    variables: dict[str, np.ndarray]
    failures: list[Failure]
    seconds: float


def _stage(fill_in: Callable[[Trials], None]) -> Callable[[Trials], Trials]:
    """Time a stage, and give it a copy to fill in, since Dask may run a task twice."""

    @wraps(fill_in)
    def stage(before: Trials) -> Trials:
        started = time.perf_counter()
        trials = replace(before, state=before.state.copy(), failures=before.failures.copy())
        fill_in(trials)
        trials.seconds += time.perf_counter() - started
        return trials

    return stage


def build(setup: Setup, block: Block) -> Trials:
    """Draw each seed's graph, its source, and the order in which nodes become observers."""
    started = time.perf_counter()
    state = np.where(block.wanted, np.int8(State.PENDING), np.int8(State.UNASKED))
    trials = Trials(setup, block, state)
    for (position,) in trials.pending("seed"):
        with trials.attempt(at(seed=position)):
            seed = block.axes["seed"][position]
            network = connected(setup.source.draw(seed))
            key = setup.source.stream_key(network), seed
            source = int(stream("source", *key).integers(network.n_nodes))
            budget = observer_count(network.n_nodes, max(block.axes["r"]))
            observers = setup.placement.function(network, budget, stream("observers", *key))
            trials.worlds[position] = World(key, network, source, observers)
    trials.seconds = time.perf_counter() - started
    return trials


@_stage
def propagate(trials: Trials) -> None:
    """Spread at each β, and take the observers' reports at each r."""
    axes, spread = trials.block.axes, trials.setup.spread
    trials.times, trials.reports = {}, {}
    for b, seed in trials.pending("beta", "seed"):
        with trials.attempt(at(beta=b, seed=seed)):
            (key, network, source, order), beta = trials.worlds[seed], axes["beta"][b]
            rng = stream("spread", *key, beta)
            if spread.builtin:
                times = spread.function(network, source, beta, rng)
            else:
                given = call(spread.function, network=network, source=source, beta=beta, rng=rng)
                times = node_values(network, given, f"spread {spread.label!r}", partial=True)
            trials.times[seed, b] = times
            for r, density in enumerate(axes["r"]):
                observers = order[: observer_count(network.n_nodes, density)]
                trials.reports[seed, b, r] = Observations.of(observers, times[observers], beta=beta)


@_stage
def perturb(trials: Trials) -> None:
    """Modify each graph. At d_J = 0, the built-in modifications share the unmodified one."""
    axes = trials.block.axes
    maps: dict[tuple[Any, ...], Map] = {}
    for m, d, seed in trials.pending("modification", "d_J", "seed"):
        with trials.attempt(at(modification=m, d_J=d, seed=seed)):
            modification, d_J = trials.setup.modifications[axes["modification"][m]], axes["d_J"][d]
            world = trials.worlds[seed]
            unmodified = d_J == 0 and modification.builtin is not None
            how = () if unmodified else (json.dumps(modification.identity, sort_keys=True), d_J)
            key: tuple[Any, ...] = (*world.key, *how)
            if key not in maps:
                graph = world.network
                if not unmodified:
                    graph = _modified(graph, modification, d_J, stream("modification", *key))
                maps[key] = Map(seed, key, graph, [])
            maps[key].slots.append((m, d))
    trials.maps = list(maps.values())


def _modified(network: Network, how: Choice, d_J: float, rng: np.random.Generator) -> Network:
    if how.builtin:
        return how.function(network, d_J, rng)
    given = call(how.function, network=network, d_J=d_J, rng=rng)
    return same_nodes(network, given, f"modification {how.label!r}")


@_stage
def localize(trials: Trials) -> None:
    """Score the suspects with each method, for all the reports on a map at once."""
    trials.scores = []
    for map_ in trials.maps:
        network_map = NetworkMap(map_.network)
        places = [at(modification=m, d_J=d, seed=map_.seed) for m, d in map_.slots]
        left = np.any([trials.state[place][0] == State.PENDING for place in places], axis=0)
        for position, label in enumerate(trials.block.axes["locator"]):
            method = trials.setup.methods[label]
            rows = [(b, r) for b, r in np.argwhere(left[:, :, position]).tolist()]
            # A user's method takes one report at a time, so that a failure costs one cell.
            for batch in [rows] if method.builtin and rows else [[row] for row in rows]:
                _apply(trials, method, position, map_, network_map, batch)


def _apply(
    trials: Trials,
    method: Choice,
    position: int,
    map_: Map,
    network_map: NetworkMap,
    rows: list[tuple[int, int]],
) -> None:
    axes, (betas, densities) = trials.block.axes, zip(*rows, strict=True)
    places = [
        at(beta=betas, r=densities, modification=m, d_J=d, seed=map_.seed, locator=position)
        for m, d in map_.slots
    ]
    with trials.attempt(*places):
        reports = [trials.reports[map_.seed, b, r] for b, r in rows]
        if method.builtin:
            values = method.function(network_map, reports)
        else:
            rng = stream("method", *map_.key, axes["beta"][betas[0]], axes["r"][densities[0]])
            values = own_method(method.function)(network_map, reports, rng)
        trials.scores.append(Scores(map_, position, rows, values))


def score(trials: Trials) -> Scored:
    """Compare the scores with the true source, and measure each modified graph."""
    started = time.perf_counter()
    variables = blank(CELLS, trials.state.shape)
    for map_ in trials.maps:
        largest, others = component_sizes(map_.network)
        measures = {
            "d_J_actual": jaccard_distance(trials.worlds[map_.seed].network, map_.network),
            "largest_component": largest,
            "other_components": 0.0 if largest == 1 else others,
        }
        for m, d in map_.slots:
            for name, value in measures.items():
                variables[name][0, :, :, m, d, map_.seed] = value
    for map_, method, rows, values in trials.scores:
        precision, rank = precision_and_rank(values, trials.worlds[map_.seed].source)
        betas, densities = np.array(rows).T
        for m, d in map_.slots:
            variables["precision"][0, betas, densities, m, d, map_.seed, method] = precision
            variables["rank"][0, betas, densities, m, d, map_.seed, method] = rank
    variables["state"] = np.where(trials.state == State.PENDING, np.int8(State.DONE), trials.state)
    for name in CELLS.values | CELLS.shared:
        variables[name][~CELLS.vouched(name, variables["state"])] = np.nan
    return Scored(variables, trials.failures, trials.seconds + time.perf_counter() - started)
