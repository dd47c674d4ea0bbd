"""A hint to the CPU, for kernels that know some steps ahead which memory they will read."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _define(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0])
        place = [context.cast(builder, arguments[1], index, types.intp)]
        place += [cgutils.intp_t(0)] * (array.ndim - 1)
        element = cgutils.get_item_pointer(context, builder, array, data, place)
        address = builder.bitcast(element, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_in_cache, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [address, read, keep_in_cache, is_data])

    return types.void(array, index), generate


# In a kernel, `prefetch(array, index)` starts to load that element or row. Any index is harmless.
prefetch: Any = intrinsic(_define)
