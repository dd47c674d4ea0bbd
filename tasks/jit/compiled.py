"""numba's options, in one place."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

import numba
from numba.extending import is_jitted

from spreadlab.tasks.jit.cache import ModuleCache
from spreadlab.tasks.jit.numba_internals import keep_compiled_code

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL. No fast-math: results are the same on any CPU.

    Never return arrays in a tuple to Python: numba then turns a Ctrl-C into a SystemError.
    """
    return _compile(function, inline="never")


def inlined(function: Function) -> Function:
    """A step of a kernel, pasted into its caller: a call that passes arrays counts references."""
    return _compile(function, inline="always")


def _compile(function: Function, *, inline: Literal["never", "always"]) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", inline=inline)(function)
    if is_jitted(dispatcher):
        keep_compiled_code(dispatcher, ModuleCache(function.__module__))
    return cast(Function, dispatcher)
