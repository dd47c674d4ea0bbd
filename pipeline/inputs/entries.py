"""A network, method or other labelled thing in a study, any of whose settings may be a list."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from spreadlab.inputs.choices import is_plain
from spreadlab.inputs.user_functions.loading import names_a_function
from spreadlab.inputs.values import unrepeated
from spreadlab.tasks.errors import InputError


class Entry:
    """`listed` are the settings that were given as lists. `at` resolves it for one value of each.

    `resolve` gives anything with a `label` and an `identity`. `shared` settings apply unless the
    argument has its own.
    """

    def __init__(
        self, argument: Any, resolve: Callable[[Any], Any], shared: Mapping[str, Any] | None = None
    ) -> None:
        if shared:
            argument = {**shared, **_as_dict(argument)}
        self._argument, self._resolve = argument, resolve
        self._resolved: dict[tuple[Any, ...], Any] = {}
        self.listed: dict[str, list[Any]] = {}
        if isinstance(argument, Mapping) and not {"path", "scores", "nodes"} & set(argument):
            self._take_lists(argument)
        self.first = self.at({name: values[0] for name, values in self.listed.items()})
        self.label: str = self.first.label
        for name in self.listed:
            if name not in self.first.identity:
                raise InputError(f"{self.label}: {name} takes one value, and not a list")

    def _take_lists(self, argument: Mapping[str, Any]) -> None:
        function = argument.get("function", argument.get("name"))
        # A user's function may want an array or a tuple whole.
        own = callable(function) or names_a_function(str(function))
        several = (list, range) if own else (list, range, tuple, np.ndarray)
        self._argument = dict(argument)
        for name, given in argument.items():
            if name in ("name", "function", "graph") or not isinstance(given, several):
                continue
            if len(given) == 1 and isinstance(given[0], list):
                self._argument[name] = given[0]
            elif all(is_plain(each) or each is None for each in given) and (len(given) or not own):
                self.listed[name] = _labels(name, list(given))

    def values(self, setting: str) -> list[Any]:
        """Where it lies along that axis; empty if it has no such setting, and so lies all along."""
        if setting in self.listed:
            return self.listed[setting]
        value = self.first.identity.get(setting)
        return [value] if is_plain(value) else []

    def at(self, settings: Mapping[str, Any]) -> Any:
        changed = {
            name: value
            for name, value in settings.items()
            if name in self.listed or self.values(name) not in ([], [value])
        }
        key = tuple(sorted(changed.items()))
        if key not in self._resolved:
            argument = _as_dict(self._argument) | changed if changed else self._argument
            self._resolved[key] = self._resolve(argument)
        return self._resolved[key]


def _as_dict(argument: Any) -> dict[str, Any]:
    return dict(argument) if isinstance(argument, Mapping) else {"name": argument}


def _labels(setting: str, values: list[Any]) -> list[Any]:
    """Plain Python values, rounded so that 0.1 + 0.2 is 0.3."""
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not values:
        raise InputError(f"{setting} is empty: give at least one value")
    check_one_type(setting, values)
    return unrepeated(setting, [float(f"{x:.12g}") if isinstance(x, float) else x for x in values])


def check_one_type(axis: str, labels: list[Any]) -> None:
    if None in labels or len({isinstance(label, str) for label in labels}) > 1:
        raise InputError(
            f"the axis {axis} must hold only numbers or only text, not {labels}. Give each value "
            "an entry with its own label"
        )
