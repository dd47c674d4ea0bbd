"""From what a user writes for a method, ranking, model and so on, to a function with a label.

Each can be a built-in's name, `{"name": ..., setting: value}`, a callable, `"file.py:function"`, or
`{"function": ..., "version": ..., keyword: value}`.
"""

import inspect
import os
from collections.abc import Callable, KeysView, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from spreadlab.inputs.user_functions.identity import source_digest
from spreadlab.inputs.user_functions.loading import load_function, names_a_function
from spreadlab.inputs.user_functions.portable import Portable
from spreadlab.tasks.errors import InputError, unknown_name

Table = Mapping[str, Callable[..., Any]]

# The keywords that a user's callable of each kind may name.
OFFERS = {
    "network model": ("seed", "rng"),
    "spread": ("network", "source", "beta", "rng"),
    "modification": ("network", "d_J", "rng"),
    "method": ("network", "observers", "times", "beta", "rng"),
    "ranking": ("network", "rng"),
    "placement": ("network", "rng"),
}


@dataclass(frozen=True)
class Choice:
    """`identity` is how a store recognizes it; `builtin` is None for a user's own."""

    label: str
    function: Callable[..., Any]
    builtin: str | None
    identity: dict[str, Any]


def choose(kind: str, argument: Any, table: Table, folder: Path = Path()) -> Choice:
    """Resolve one argument. A file that it names is relative to `folder`."""
    settings = dict(argument) if isinstance(argument, Mapping) else {}
    if isinstance(argument, Mapping):
        key = next((key for key in ("name", "function") if key in settings), None)
        if key is None:
            raise InputError(f"a {kind} with settings needs a 'name' or a 'function': {argument}")
        argument = settings.pop(key)
    if isinstance(argument, str) and names_a_function(argument):
        argument = load_function(argument, folder)
    if isinstance(argument, str):
        return _builtin(kind, argument, settings, table)
    if callable(argument):
        return _own(kind, argument, settings)
    raise InputError(f"a {kind} must be a name or a callable, not {argument!r:.80}")


def labelled(field: str, arguments: Any, resolve: Callable[[Any], Any]) -> dict[str, Any]:
    """Resolve one argument, a list of them, or a dict from labels to them. Keeps their order."""
    if isinstance(arguments, np.ndarray) and arguments.dtype.kind in "OUT":
        arguments = arguments.tolist()
    if isinstance(arguments, Mapping) and not _is_one_with_settings(arguments):
        pairs = [(str(label), resolve(argument)) for label, argument in arguments.items()]
    else:
        several = isinstance(arguments, list | tuple | KeysView)
        pairs = [_with_label(each, resolve) for each in (arguments if several else [arguments])]
    if not pairs:
        raise InputError(f"{field} is empty: give at least one")
    labels = [label for label, _ in pairs]
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(
                f"{field}: {label!r} is repeated. Remove one, or give each its own label in a dict"
            )
    return dict(pairs)


def _is_one_with_settings(arguments: Mapping[str, Any]) -> bool:
    """`{"path": "a.csv"}` is a file, but `{"path": graph}` is a graph with that label."""
    named = (arguments.get(key) for key in ("name", "path"))
    return "function" in arguments or any(isinstance(each, str | os.PathLike) for each in named)


def _with_label(argument: Any, resolve: Callable[[Any], Any]) -> tuple[str, Any]:
    """In a list, a dict of settings may carry its `label`."""
    if isinstance(argument, Mapping) and "label" in argument:
        settings = dict(argument)
        return str(settings.pop("label")), resolve(settings)
    resolved = resolve(argument)
    return resolved.label, resolved


def checked(owner: str, settings: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, each converted to its annotated type and within its bounds."""
    if not settings:
        return {}
    from pydantic import TypeAdapter, ValidationError

    values = {}
    for name, value in settings.items():
        if name not in types:
            raise unknown_name(f"setting of {owner}", name, types)
        try:
            values[name] = TypeAdapter(types[name]).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].replace("Input", "it", 1)
            raise InputError(f"{owner}: {name} = {value!r}, but {reason}") from None
    return values


def _builtin(kind: str, name: str, settings: dict[str, Any], table: Table) -> Choice:
    if name not in table:
        raise unknown_name(kind, name, table)
    function = table[name]
    defaults = {
        parameter.name: parameter.default
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
    hints = get_type_hints(function, include_extras=True) if defaults else {}
    given = checked(f"{kind} {name!r}", settings, {key: hints[key] for key in defaults})
    # 8 and 8.0 must be one identity, since random streams are keyed on it.
    values = {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in (defaults | given).items()
    }
    bound = partial(function, **given) if given else function
    return Choice(name, bound, name, {"name": name, **values})


def _own(kind: str, function: Callable[..., Any], settings: dict[str, Any]) -> Choice:
    named = function.func if isinstance(function, partial) else function
    label = getattr(named, "__name__", type(named).__name__).strip("<>")
    version = settings.pop("version", getattr(function, "version", None))
    try:
        bound = partial(function, **settings) if settings else function
        signature = inspect.signature(bound)
    except (TypeError, ValueError) as error:
        raise InputError(f"{kind} {label!r} cannot take {settings}: {error}") from None
    strangers = [name for name in required(signature) if name not in OFFERS[kind]]
    # A generator of one argument gets the seed, whatever it calls it.
    if strangers and not (kind == "network model" and len(required(signature)) == 1):
        raise InputError(
            f"{kind} {label!r} takes {strangers[0]!r}, but a {kind} may only name: "
            + ", ".join(OFFERS[kind])
        )
    identity = {"source": source_digest(bound)}
    if version is not None:
        identity["version"] = str(version)
    return Choice(label, Portable(bound, label), None, identity)


def required(signature: inspect.Signature) -> list[str]:
    """The parameters that a call must fill."""
    return [
        name
        for name, each in signature.parameters.items()
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def path_in(folder: Path, path: str | os.PathLike[str]) -> Path:
    """A path as written in a study file, which is relative to that file's folder."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a path must be text, not {path!r}")
    return folder / Path(path).expanduser()
