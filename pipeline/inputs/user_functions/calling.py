"""Calling a user's function with what it names."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any


def call(function: Callable[..., Any], **offered: Any) -> Any:
    """Call `function` with those of the offered keywords that it names; with all, if only `**`.

    >>> call(lambda times: max(times), times=[1, 2], beta=0.5)
    2
    """
    return function(**{name: offered[name] for name in offered_to(function, offered)})


def offered_to(function: Callable[..., Any], names: Iterable[str]) -> list[str]:
    parameters = inspect.signature(function).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    takes_all = kinds - {inspect.Parameter.VAR_POSITIONAL} == {inspect.Parameter.VAR_KEYWORD}
    return [name for name in names if takes_all or name in parameters]
