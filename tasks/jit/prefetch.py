"""A hint to the CPU, for kernels that know some steps ahead which memory they will read."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from spreadlab.tasks.jit.numba_internals import array_fields

_INT, _ADDRESS = ir.IntType(32), ir.IntType(8).as_pointer()
_HINT = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT, _INT, _INT])


def _define(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fields = array_fields(context, builder, array, arguments[0])
        place = context.cast(builder, arguments[1], index, types.intp)
        offset = builder.mul(place, builder.extract_value(fields.strides, 0))
        address = builder.gep(builder.bitcast(fields.data, _ADDRESS), [offset])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=_HINT)
        read, keep_in_cache, is_data = map(_INT, (0, 3, 1))
        builder.call(hint, [address, read, keep_in_cache, is_data])

    return types.void(array, index), generate


# In a kernel, `prefetch(array, index)` starts to load that element or row. Any index is harmless.
prefetch: Any = intrinsic(_define)
