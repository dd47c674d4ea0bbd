"""Whether a user's observations are enough for a method, and what it will not see of them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.io.files.arrivals import Arrivals
from spreadlab.io.files.numerals import BadCell
from spreadlab.io.files.times import Calendar, Times, parse_duration, parse_times, readable_unit
from spreadlab.tasks.errors import InputError, counted, listed, option
from spreadlab.tasks.localization.localize import NEEDS, Needs
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Delay, Observations


def report_of(
    arrivals: Arrivals, clock: Calendar, beta: float | None, mean: Any, spread: Any, as_of: Any
) -> Observations:
    """What was read, with what the user said of the spread."""
    times = arrivals.times
    delay = _delay_of(times, beta, mean, spread)
    if arrivals.snapshot:
        snapshot = Observations.of_snapshot(arrivals.nodes, np.isfinite(times.values))
        return replace(snapshot, beta=beta)
    horizon = arrivals.as_of if as_of is None else _horizon(times, as_of, clock)
    return Observations.of(arrivals.nodes, times.values, beta=beta, delay=delay, as_of=horizon)


def _delay_of(times: Times, beta: float | None, mean: Any, spread: Any) -> Delay | None:
    """A link's delay in the unit of the times, if the user gave it in place of β."""
    real_time = times.kind != "number"
    if beta is not None:
        if not (isinstance(beta, Real) and 1e-100 < beta <= 1):
            raise InputError(f"beta is {beta!r}, but must be above 0 and at most 1")
        if mean is not None or spread is not None:
            raise InputError(f"give {option('beta')} or a link's delay, not both")
        if real_time:
            raise InputError(
                f"beta is a chance for each step, but the times are {times.kind}s. Leave it out, "
                f"or give a link's delay instead, as in {option('delay_mean', '6h')} and "
                f"{option('delay_spread', '2h')}"
            )
    if mean is None and spread is None:
        return None
    of_mean, of_spread = _named("delay_mean"), _named("delay_spread")
    if mean is None or spread is None:
        raise InputError(f"a link's delay needs both {of_mean} and {of_spread}")
    mean, spread = _length(mean, of_mean, times), _length(spread, of_spread, times)
    if not (0 < mean < 1e100 and 0 <= spread < 1e100):
        raise InputError(f"{of_mean} must be above 0, and {of_spread} at least 0")
    return Delay(mean, spread**2)


def _named(keyword: str) -> str:
    """An option as the subject of a sentence."""
    return option(keyword).rstrip("=")


def _length(given: Any, name: str, times: Times) -> float:
    length, has_unit = parse_duration(given, name)
    if has_unit and times.kind == "number":
        raise InputError(
            f"{name} is {given}, but the times are plain numbers. Give it in their unit, bare"
        )
    if not has_unit and times.kind != "number" and length:
        raise InputError(f"the times are {times.kind}s, so {name} needs a unit, as in {given}h")
    return length


def _horizon(times: Times, as_of: Any, clock: Calendar) -> float | None:
    """`as_of` on the clock of the times."""
    if as_of is None or np.isnan(times.values).all():
        return None
    if isinstance(as_of, float) and as_of == np.inf:
        return as_of
    name = _named("as_of")
    try:
        parsed = parse_times([as_of], clock)
    except BadCell as fault:
        raise InputError(f"{name}: {fault}") from None
    if parsed.kind != times.kind or np.isnan(parsed.values[0]):
        raise InputError(f"{name} is {as_of}, but must be a {times.kind}, as the times are")
    if parsed.zoned != times.zoned and clock.timezone is None:
        raise InputError(
            f"only one of {name} and the times has a time zone. Give {option('timezone')}"
        )
    later = int((times.values > parsed.values[0]).sum())
    if later:
        raise InputError(
            f"{name} is {as_of}, but {counted(later, 'observer')} heard after that. "
            "Give a later time, or leave it out"
        )
    return float(parsed.values[0])


def check_enough(network_map: NetworkMap, report: Observations, method: str, needs: Needs) -> None:
    """A method that can work from one time does so by setting it against those not reached."""
    if report.snapshot:
        if not needs.snapshots:
            able = ", ".join(name for name, each in NEEDS.items() if each.snapshots)
            raise InputError(
                f"{method} needs times, but these observations are a snapshot. Use one of: {able}"
            )
        if not len(report.observers):
            raise InputError("nobody is infected in the snapshot, so there is no source to find")
        return
    if needs.delay and report.delay is None:
        raise InputError(
            f"{method} must know how long a link takes. Give {option('beta')} if the times count "
            f"steps, or else {option('delay_mean')} and {option('delay_spread')}. robust and "
            "pearson need neither"
        )
    silence_counts = needs.uses_unreached and len(report.unreached) > 0
    fewest = needs.fewest_observers if silence_counts else max(needs.fewest_observers, 2)
    seen = network_map.cropped(report) if needs.largest_component else report
    heard = len(seen.observers)
    if len(report.observers) < fewest:
        raise InputError(
            f"too few observers: {method} needs at least {fewest} with a time, and "
            f"{len(report.observers)} has one. When the spread began is unknown, so only "
            "differences between times tell where"
        )
    if heard < fewest:
        searched = (
            "what one node can reach" if network_map.network.directed else "the largest component"
        )
        raise InputError(
            f"too few observers: {method} searches only {searched}, which holds "
            f"{heard} of the {len(report.observers):,} with a time, and it needs {fewest}. "
            "The method robust searches every component"
        )
    if np.ptp(seen.times) == 0 and not silence_counts:
        where = "" if heard == len(report.observers) else " in the largest component"
        raise InputError(
            f"all times are equal: the {heard:,} observers{where} heard at the same time, which "
            "tells nothing of the order. Give finer times, or more observers"
        )


def what_was_read(path: str | os.PathLike[str], report: Observations, times: Times) -> str:
    if report.snapshot:
        line = f"{Path(path).name}: a snapshot, with {len(report.observers):,} infected"
        return line + (f" and {len(report.unreached):,} not" if len(report.unreached) else "")
    span = float(report.times.max())
    unit, size = ("units of time", 1) if times.kind == "number" else readable_unit(span)
    line = f"{Path(path).name}: {counted(len(report.observers), 'observer')} heard"
    line += f", over {round(span / size, 2):,g} {unit}"
    return line + (f"; {len(report.unreached):,} with no time" if len(report.unreached) else "")


def what_is_left_out(
    network_map: NetworkMap, report: Observations, arrivals: Arrivals, method: str, needs: Needs
) -> Iterator[str]:
    if arrivals.skipped:
        unknown = counted(len(arrivals.skipped), "unknown observer")
        yield f"Skipped {unknown}: {listed(arrivals.skipped)}."
    if len(report.unreached) and not (needs.uses_unreached or report.snapshot):
        waiting = counted(len(report.unreached), "observer")
        yield f"{method} ignores the {waiting} not reached yet; robust would not."
    if report.delay and report.beta is None and method in NEEDS and not needs.delay:
        able = ", ".join(name for name, each in NEEDS.items() if each.delay)
        yield f"{method} ignores the delay that you gave. These use it: {able}."
    if not needs.largest_component:
        return
    outside = ~network_map.in_largest_component[report.observers]
    if astray := int((~outside).sum()) - len(network_map.cropped(report).observers):
        yield f"{method} ignores {counted(astray, 'observer')} that the links' direction cuts off."
    if not outside.any():
        return
    line = (
        f"{method} searches only the largest component, and ignores "
        f"{counted(int(outside.sum()), 'observer')} outside it."
    )
    earliest = report.observers[outside & (report.times <= report.times[~outside].min())]
    if len(earliest):
        names = listed(network_map.network.labels[earliest].tolist())
        line += (
            f" The earliest observers ({names}) lie outside, so the source may too: "
            "robust searches every component."
        )
    yield line
