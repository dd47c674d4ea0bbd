"""All that we use of numba beyond its documented interface. tests/test_compiled.py covers it."""

import pickle
from typing import Any, Protocol

from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class Shelf(Protocol):
    def get(self, key: bytes) -> bytes | None: ...
    def put(self, key: bytes, content: bytes) -> None: ...


def keep_compiled_code(dispatcher: Any, shelf: Shelf) -> None:
    """Have a jitted function look on `shelf` before it compiles, and put the result there."""
    dispatcher._cache = _Cache(dispatcher.py_func, shelf)


def array_fields(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """The `data` pointer and the `strides` of an array, while generating code."""
    return context.make_array(kind)(context, builder, array)


class _Cache(NullCache):
    def __init__(self, function: Any, shelf: Shelf) -> None:
        self._function, self._shelf = function, shelf

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache readies the whole compiler here, which takes half a second.
        rtsys.initialize(context)
        content = self._shelf.get(self._key(signature, context.codegen()))
        return content and CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Such code holds addresses that mean nothing to another process.
        if not compiled.library.has_dynamic_globals:
            self._shelf.put(self._key(signature, compiled.codegen), dumps(compiled._reduce()))

    def _key(self, signature: Any, codegen: Any) -> bytes:
        function = self._function
        where = function.__qualname__, function.__code__.co_firstlineno
        closure = [dumps(cell.cell_contents) for cell in function.__closure__ or ()]
        return repr((where, closure, signature, codegen.magic_tuple())).encode()
