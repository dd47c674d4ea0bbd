"""From what a user writes for a method, ranking, model and so on, to a function with a label.

Each can be a built-in's name, `{"name": ..., setting: value}`, a callable, `"file.py:function"`, or
`{"function": ..., "version": ..., keyword: value}`.
"""

import inspect
import os
from collections.abc import Callable, KeysView, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from spreadlab.inputs.user_functions.identity import code_digest
from spreadlab.inputs.user_functions.loading import load_function, names_a_function
from spreadlab.inputs.user_functions.portable import Portable
from spreadlab.tasks.errors import InputError, unknown_name

BuiltIns = Mapping[str, Callable[..., Any]]

# The keywords that a user's callable of each kind may name.
OFFERS = {
    "network model": ("seed", "rng"),
    "spread": ("network", "source", "beta", "rng"),
    "modification": ("network", "d_J", "rng"),
    "method": (
        *("network", "observers", "times", "unreached", "as_of", "snapshot"),
        *("beta", "delay", "rng"),
    ),
    "ranking": ("network", "k", "rng"),
    "placement": ("network", "k", "rng"),
}
# What a user may say about a function, as an attribute of it or beside it in a dict.
DECLARED = {"spread": ("delay_mean", "delay_spread"), "method": ("probabilities",)}


@dataclass(frozen=True)
class Choice:
    """A built-in or a user's own function, with its settings bound.

    Attributes:
        builtin: its name, or None for a user's own. Only the adapters in this folder ask.
        identity: how a store recognizes it: its `name` or a digest of its `code`, and its settings.
        defaults: the settings that a store from before they existed has in effect.
        declared: what the user has said about it.
        data: gives a digest of the objects that a user's function names.
    """

    label: str
    function: Callable[..., Any]
    builtin: str | None
    identity: dict[str, Any]
    defaults: dict[str, Any] = field(default_factory=dict, kw_only=True)
    declared: dict[str, Any] = field(default_factory=dict, kw_only=True)
    data: Callable[[], str] = field(default=str, kw_only=True)

    @property
    def stream_name(self) -> str:
        """What keys its random draws. An edit or a new label leaves a user's draws as they were."""
        return self.builtin or "own"


def choose(kind: str, argument: Any, table: BuiltIns, folder: Path = Path()) -> Choice:
    """Resolve one argument. A file that it names is relative to `folder`."""
    settings = dict(argument) if isinstance(argument, Mapping) else {}
    if isinstance(argument, Mapping):
        key = next((key for key in ("name", "function") if key in settings), None)
        if key is None:
            raise InputError(f"a {kind} with settings needs a 'name' or a 'function': {argument}")
        argument = settings.pop(key)
    if isinstance(argument, str) and names_a_function(argument):
        argument = load_function(argument, folder)
    if isinstance(argument, str) and argument.endswith(".py"):
        raise InputError(f"{argument} is a file: name a function in it, as in {argument}:FUNCTION")
    if isinstance(argument, str):
        return _builtin(kind, argument, settings, table)
    if callable(argument):
        return _own(kind, argument, settings)
    raise InputError(f"a {kind} must be a name or a callable, not {argument!r:.80}")


def labelled(keyword: str, arguments: Any, resolve: Callable[[Any], Any]) -> dict[str, Any]:
    """Resolve one argument, a list of them, or a dict from labels to them. Keeps their order."""
    if isinstance(arguments, np.ndarray) and arguments.dtype.kind in "OUT":
        arguments = arguments.tolist()
    if isinstance(arguments, Mapping) and not is_one_with_settings(arguments):
        pairs = [(str(label), resolve(argument)) for label, argument in arguments.items()]
    else:
        several = isinstance(arguments, list | tuple | KeysView)
        pairs = [_with_label(each, resolve) for each in (arguments if several else [arguments])]
    if not pairs:
        raise InputError(f"{keyword} is empty: give at least one")
    labels = [label for label, _ in pairs]
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(
                f"{keyword}: {label!r} is repeated. Remove one, or give each its own label"
            )
    return dict(pairs)


def is_one_with_settings(arguments: Mapping[str, Any]) -> bool:
    """`{"path": "a.csv"}` is a file, but `{"path": graph}` is a graph with that label."""
    has_options = "graph" in arguments and not {"directed", "weights"}.isdisjoint(arguments)
    has_name = any(isinstance(arguments.get(key), str | os.PathLike) for key in ("name", "path"))
    return has_options or has_name or "function" in arguments or set(arguments) == {"nodes"}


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


def _builtin(kind: str, name: str, settings: dict[str, Any], table: BuiltIns) -> Choice:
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
    return Choice(name, bound, name, {"name": name, **values}, defaults=defaults)


def _own(kind: str, function: Callable[..., Any], settings: dict[str, Any]) -> Choice:
    named = function.func if isinstance(function, partial) else function
    label = getattr(named, "__name__", type(named).__name__).strip("<>")
    declared = {
        key: settings.get(key, getattr(function, key, None))
        for key in ("version", *DECLARED.get(kind, ()))
    }
    declared = {key: value for key, value in declared.items() if value is not None}
    try:
        unnamed = declared.keys() - inspect.signature(function).parameters.keys()
        settings = {key: value for key, value in settings.items() if key not in unnamed}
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
    identity = _own_identity(bound, signature, declared, OFFERS[kind])
    portable = Portable(bound, label)
    return Choice(label, portable, None, identity, declared=declared, data=portable.data_digest)


def _own_identity(
    function: Callable[..., Any],
    signature: inspect.Signature,
    declared: dict[str, Any],
    offered: tuple[str, ...],
) -> dict[str, Any]:
    """Plain settings stand by name, so that any can become an axis. The rest go into the digest."""
    bound = function if isinstance(function, partial) else partial(function)
    given = bound.keywords | declared
    defaults = {name: each.default for name, each in signature.parameters.items()}
    plain = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in (defaults | given).items()
        if is_plain(value) and name not in (*offered, "name", "code", "along")
    }
    others = {name: value for name, value in given.items() if name not in plain}
    version = {"version": str(declared["version"])} if "version" in declared else {}
    return plain | version | {"code": code_digest(function, [bound.args, others])}


def is_plain(value: Any) -> bool:
    """Whether it can be a label on an axis."""
    return isinstance(value, str | int | float | np.integer | np.floating) and value == value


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
