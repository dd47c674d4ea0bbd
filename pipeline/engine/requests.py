"""From one section of a study to a request, and from that to plain grids."""

import re
from collections.abc import Iterator, KeysView, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.engine.kind import Axis, Kind, Request, Variant
from spreadlab.inputs.choices import is_one_with_settings, labelled
from spreadlab.inputs.entries import Entry
from spreadlab.inputs.networks import NetworkSource, network_source
from spreadlab.storage.schema import Axes
from spreadlab.tasks.errors import InputError, unknown_name

# The dimensions that a kind's tables lack. A setting such as N maps to the axis whose things have
# it, and a declared axis to None.
Extra = dict[str, str | None]


def read_request(
    kind: Kind, section: Mapping[str, Any], folder: Path, added: Mapping[str, Any]
) -> Request:
    """`added` are more things for the axes of those keywords, with paths relative to here."""
    for key in section:
        if key not in kind.keys:
            raise unknown_name(f"{kind.name} key", key, kind.keys)
    if "networks" not in section:
        raise InputError(f'{kind.name} needs networks, as in networks = ["er"]')
    group = section.get("name", kind.name)
    if not (isinstance(group, str) and re.fullmatch(r"[a-z][a-z0-9_-]{0,59}", group)):
        raise InputError(f"name must be a word in lower case, such as 'size', not {group!r}")
    options = {key: section.get(key, default) for key, default in kind.options.items()}
    request = Request(kind, group, folder, options)
    for axis in kind.axes:
        given = section.get(axis.key)
        if _is_several(given):
            request.listed.add(axis.name)
        shared = {key: section[key] for key in axis.settings if key in section}
        read_axis(request, axis, given, shared)
        if more := added.get(axis.key):
            request.folder = Path()
            request.entries[axis.name] |= _entries(request, axis, more, shared)
            request.folder, request.labels[axis.name] = folder, list(request.entries[axis.name])
    kind.complete(request)
    return request


def read_axis(
    request: Request, axis: Axis, given: Any = None, shared: Mapping[str, Any] | None = None
) -> None:
    """Fill in its labels and entries. None stands for its default."""
    given = axis.default if given is None else given
    if axis.choose:
        request.entries[axis.name] = _entries(request, axis, given, shared)
        request.labels[axis.name] = list(request.entries[axis.name])
    elif not axis.same_as:
        unread = list(given) if _is_several(given) else [given]
        read = axis.read and given is not None and axis.read(axis.key, given)
        request.labels[axis.name] = read if isinstance(read, list) else unread


def requested_network(argument: Any, request: Request) -> NetworkSource:
    """A network of a section, read by that section's `directed` and `weights`."""
    reading = {option: request.options.get(option) for option in ("directed", "weights")}
    return network_source(argument, request.folder, **reading)


def _entries(
    request: Request, axis: Axis, given: Any, shared: Mapping[str, Any] | None
) -> dict[str, Entry]:
    # An entry is resolved again later, when the request's folder may be another.
    as_it_is, choose = replace(request), axis.choose
    assert choose
    entry = partial(Entry, resolve=lambda argument: choose(argument, as_it_is), shared=shared)
    return labelled(axis.key, given, entry)


def _is_several(given: Any) -> bool:
    if isinstance(given, Mapping):
        return not is_one_with_settings(given)
    return isinstance(given, list | tuple | range | KeysView) or (
        hasattr(given, "__array__") and np.ndim(given) > 0
    )


def extra_axes(requests: list[Request], stored: Extra) -> Extra:
    """The extra dimensions of a group with these requests, after those that it has."""
    extra, kind = dict(stored), requests[0].kind
    taken = {axis.name for axis in kind.axes} | {name for t in kind.tables for name in t.names}
    for axis in kind.axes:
        labels = {label for request in requests for label in request.labels.get(axis.name, ())}
        listed = any(axis.name in request.listed for request in requests)
        if axis.name not in kind.dims and (listed or len(labels) > 1 or axis.name in extra):
            if None in labels:
                raise InputError(f"{axis.key} is an axis of these results, so it must be given")
            extra[axis.name] = None
        entries = [e for request in requests for e in request.entries.get(axis.name, {}).values()]
        for entry, setting in ((each, name) for each in entries for name in each.listed):
            if setting in taken or extra.setdefault(setting, axis.name) != axis.name:
                raise InputError(
                    f"{entry.label}: {setting} is a list, which makes an axis, but that name is "
                    "taken. Give each value an entry with its own label"
                )
    return extra


def labels_along(request: Request, extra: Extra) -> Axes:
    """Empty along a setting that none of its things has."""
    return {
        axis: request.labels[axis]
        if owner is None
        else [*{value: 0 for e in request.entries[owner].values() for value in e.values(axis)}]
        for axis, owner in extra.items()
    }


def variants(request: Request, extra: Extra, along: Axes) -> Iterator[Variant]:
    """A thing takes part at its own values of a setting, or at all if it has no such setting."""
    for labels in product(*along.values()):
        point = dict(zip(along, labels, strict=True))
        fitting = {
            axis: [
                label
                for label in ([point[axis]] if axis in point else entries)
                if all(
                    point[setting] in (entries[label].values(setting) or [point[setting]])
                    for setting in settings_of(axis, extra)
                )
            ]
            for axis, entries in request.entries.items()
        }
        if all(fitting.values()):
            yield variant_at(request, extra, {axis: [point[axis]] for axis in point} | fitting)


def variant_at(request: Request, extra: Extra, labels: Axes) -> Variant:
    """`labels` replace the request's, and hold one for each extra axis."""
    kind, labels = request.kind, request.labels | labels
    labels |= {axis.name: labels[axis.same_as] for axis in kind.axes if axis.same_as}
    at = {axis: along[0] for axis, along in labels.items() if axis not in kind.dims}
    chosen = {
        axis: {
            label: entries[label].at({name: at[name] for name in settings_of(axis, extra)})
            for label in labels[axis]
        }
        for axis, entries in request.entries.items()
    }
    return Variant(request, {axis: labels[axis] for axis in kind.dims}, at, chosen)


def settings_of(axis: str, extra: Extra) -> list[str]:
    return [setting for setting, owner in extra.items() if owner == axis]
