"""A study: sections of any kinds, from a TOML file, a built-in name or a dict."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spreadlab.cluster.toml_files import read_toml
from spreadlab.engine.kind import Kind, Plan, Request
from spreadlab.engine.requests import (
    Extra,
    extra_axes,
    labels_along,
    read_request,
    settings_of,
    variants,
)
from spreadlab.inputs.entries import check_one_type
from spreadlab.io.datasets import DATASETS, Unavailable, load
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.schema import Axes
from spreadlab.tasks.errors import InputError, unknown_name

_FILES = Path(__file__).parents[1] / "studies"
BUILT_IN = {
    **{path.stem: [path] for path in sorted(_FILES.glob("*.toml")) if path.stem != "template"},
    "papers": sorted(_FILES.glob("paper-*.toml"), reverse=True),
}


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
        return {":".join(key): getattr(each, "data", str)() for key, each in own.items()}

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

    @classmethod
    def of(
        cls,
        study: str | os.PathLike[str] | Mapping[str, Any],
        kinds: Mapping[str, Kind],
        added: Mapping[str, Any] | None = None,
    ) -> Self:
        """`added` are more methods or rankings, by keyword, for each section that takes them."""
        if isinstance(study, Mapping):
            return cls(_requests(study, kinds, Path(), added))
        if isinstance(study, str) and study in BUILT_IN:
            sections = {k: v for file in BUILT_IN[study] for k, v in read_toml(file).items()}
            sections, missing = _without_unavailable(sections)
            return cls(_requests(sections, kinds, _FILES, added), missing)
        path = Path(study).expanduser()
        if not path.exists() and not path.suffix:
            raise InputError(f"{unknown_name('study', str(study), BUILT_IN)}, or give a TOML file")
        sections = read_toml(path)
        try:
            return cls(_requests(sections, kinds, path.parent, added))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @property
    def plans(self) -> list[Plan]:
        return [plan for group in self.groups.values() for each in group.plans for plan in each]


def _requests(
    sections: Mapping[str, Any],
    kinds: Mapping[str, Kind],
    folder: Path,
    added: Mapping[str, Any] | None,
) -> list[Request]:
    headings = " or ".join(f"[{name}]" for name in kinds)
    if "networks" in sections:
        raise InputError(f"networks must stand under {headings}")
    for name in sections:
        if name not in kinds:
            raise unknown_name("section", name, kinds)
    requests = [
        read_request(kind, table, folder, added)
        for name, kind in kinds.items()
        for table in _tables(name, sections.get(name, []))
    ]
    if not requests:
        raise InputError(f"a study needs a section: {headings}")
    keywords = {axis.key for request in requests for axis in request.kind.axes}
    for keyword, things in (added or {}).items():
        if things and keyword not in keywords:
            raise InputError(f"this study has no section that takes {keyword}")
    return requests


def _tables(name: str, section: Any) -> list[Mapping[str, Any]]:
    """A section is one table of keys, or a list of them."""
    tables = section if isinstance(section, list) else [section]
    for table in tables:
        if not isinstance(table, Mapping):
            raise InputError(f"{name} must be a section, as in [{name}], not {table!r}")
    return tables


def _without_unavailable(sections: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    tables = {name: _tables(name, section) for name, section in sections.items()}
    named = [each for part in tables.values() for table in part for each in table["networks"]]
    missing = {}
    for name in (name for name in DATASETS if name in named):
        try:
            load(name)
        except Unavailable as error:
            missing[name] = str(error)

    def rest(networks: Any) -> Any:
        lost = [each for each in networks if each in list(missing)]
        return [each for each in networks if each not in lost] if lost else networks

    kept = {
        name: [{**t, "networks": rest(t["networks"])} for t in part if rest(t["networks"])]
        for name, part in tables.items()
    }
    return kept, list(missing.values())
