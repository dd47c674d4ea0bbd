"""Single instructions on the bits of an integer, for kernels."""

from typing import Any

from llvmlite import ir
from numba.extending import intrinsic


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        undefined_for_zero = ir.IntType(1)(0)
        return builder.cttz(arguments[0], undefined_for_zero)

    return word(word), generate


# The place of the lowest bit that is set, in the word's own type; its width if none is.
trailing_zeros: Any = intrinsic(_trailing_zeros)
