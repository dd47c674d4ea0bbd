"""A callable that travels with its code, so that workers need none of the user's files."""

import inspect
import io
import pickle
import sys
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any, Self

from spreadlab.inputs.user_functions.identity import data_digest
from spreadlab.inputs.user_functions.loading import is_installed
from spreadlab.tasks.errors import InputError


class Portable:
    """A worker unpacks it at the first call, so a missing import fails only what needs it."""

    def __init__(self, function: Callable[..., Any], label: str) -> None:
        self._function, self._label = function, label

    @classmethod
    def _arrived(cls, packed: bytes) -> Self:
        portable = cls.__new__(cls)
        portable._packed = packed
        return portable

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)

    def data_digest(self) -> str:
        return data_digest(self._function)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._arrived, (self._packed,)

    @cached_property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self._function)

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return pickle.loads(self._packed)

    @cached_property
    def _packed(self) -> bytes:
        try:
            return _with_its_code(self._function)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"{self._label!r} cannot be sent to the workers: {error}. Make that object inside "
                'the function, or run with the client "serial"'
            ) from error


def _with_its_code(function: Callable[..., Any]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            # A cached function would go by its name alone.
            if type(value) is type(lru_cache(len)) and not _is_importable(value):
                return _cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    named = function.func if isinstance(function, partial) else function
    module, packed = sys.modules.get(getattr(named, "__module__", "")), io.BytesIO()
    by_value = [] if module is None or is_installed(module) else [module]
    try:
        for each in by_value:
            cloudpickle.register_pickle_by_value(each)
        Pickler(packed).dump(function)
    finally:
        for each in by_value:
            cloudpickle.unregister_pickle_by_value(each)
    return packed.getvalue()


def _is_importable(value: Any) -> bool:
    name = value.__module__
    return name != "__main__" and name in sys.modules and is_installed(sys.modules[name])


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)
