"""A study: requests of any kinds, gathered by the group that their results go to."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from spreadlab.engine.kind import Plan, Request
from spreadlab.engine.requests import (
    Extra,
    extra_axes,
    labels_along,
    settings_of,
    variants,
)
from spreadlab.inputs.entries import check_one_type
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.schema import Axes
from spreadlab.tasks.errors import InputError


class GroupStudy:
    """The requests whose results share a group, laid along that group's extra axes.

    Attributes:
        axes: the labels that any of them asks for, along every dimension.
        identities: axis → label → what stands behind it, less the settings that are axes.
    """

    def __init__(self, requests: list[Request], stored: Manifest | None = None) -> None:
        self.requests, self.name, self.kind = requests, requests[0].group, requests[0].kind
        for kind in [request.kind.name for request in requests] + ([stored.kind] if stored else []):
            if kind != self.kind.name:
                raise InputError(f"{self.name!r} names results of {kind} too: use another name")
        self.extra: Extra = extra_axes(requests, stored.extra if stored else {})
        along = [labels_along(request, self.extra) for request in requests]
        # Things with no such setting are the same all along its axis, so any label will do.
        spare = {axis: _union(each[axis] for each in along) for axis in self.extra}
        spare |= {axis: stored.axes[axis][:1] for axis in spare if stored and not spare[axis]}
        for axis, labels in spare.items():
            known = [*labels, *(stored.axes.get(axis, ()) if stored else ())]
            check_one_type(axis, known)
        self.plans: list[list[Plan]] = [
            [
                self.kind.plan(variant)
                for variant in variants(
                    request, self.extra, {axis: own[axis] or spare[axis] for axis in own}
                )
            ]
            for request, own in zip(requests, along, strict=True)
        ]
        dims = {axis.name: axis.same_as or axis.name for axis in self.kind.axes}
        self.axes: Axes = spare | {
            axis: _union(request.labels[dims[axis]] for request in requests)
            for axis in self.kind.dims
        }
        self.identities: dict[str, dict[str, Any]] = {}
        for plan in (plan for plans in self.plans for plan in plans):
            self._add_identities(plan)

    @cached_property
    def data(self) -> dict[str, str]:
        """By "axis:label", a digest of the objects that each of the user's functions names."""
        plans = (plan for each in self.plans for plan in each)
        own = {key: plan.chosen[key[0]][key[1]] for plan in plans for key in plan.own}
        return {":".join(key): each.data() for key, each in own.items()}

    def _add_identities(self, plan: Plan) -> None:
        """Within a study, a label means one thing."""
        for axis, by_label in json.loads(json.dumps(plan.identities)).items():
            known = self.identities.setdefault(axis, {})
            for label, identity in by_label.items():
                general = without_settings(identity, settings_of(axis, self.extra))
                if differences(known.setdefault(label, general), general):
                    raise InputError(f"the {axis} {label!r} differs between parts of the study")
                known[label] = merged(known[label], general)


def _union(parts: Any) -> list[Any]:
    """In the order asked for; but numbers that several parts bring together ascend."""
    parts = [part for part in parts if part]
    labels = list(dict.fromkeys(label for part in parts for label in part))
    as_asked = not parts or len(labels) == len(parts[0]) or any(isinstance(x, str) for x in labels)
    return labels if as_asked else sorted(labels)


def without_settings(identity: dict[str, Any], settings: Sequence[str]) -> dict[str, Any]:
    """An identity that holds all along those axes. It names the ones that it varies `along`."""
    had = [setting for setting in settings if identity.get(setting) is not None]
    if not had:
        return identity
    kept = {key: value for key, value in identity.items() if key not in (*had, "fingerprint")}
    return kept | {"along": sorted({*identity.get("along", ()), *had})}


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """The keys at which two identities disagree. A dict by network need not cover the same ones."""
    return [
        key
        for key in sorted(old | new)
        if merged(old, new).get(key) != merged(new, old).get(key) or (key in old) != (key in new)
        if (old.get(key), new.get(key)) != (None, None)
    ]


def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    both = (key for key in new if isinstance(new[key], dict) and isinstance(old.get(key), dict))
    return new | {key: old[key] | new[key] for key in both}


class Study:
    """Making one checks everything, so that bad input is refused before any work starts.

    `missing` says which networks of a built-in study could not be had, and were left out.
    """

    def __init__(self, requests: list[Request], missing: Sequence[str] = ()) -> None:
        self.missing = missing
        self.groups = {
            name: GroupStudy([request for request in requests if request.group == name])
            for name in dict.fromkeys(request.group for request in requests)
        }

    @property
    def plans(self) -> list[Plan]:
        return [plan for group in self.groups.values() for each in group.plans for plan in each]
