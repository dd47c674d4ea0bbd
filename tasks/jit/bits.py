"""Single instructions on the bits of an integer, for kernels."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from spreadlab.tasks.jit.compiled import inlined


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        undefined_for_zero = ir.IntType(1)(0)
        return builder.cttz(arguments[0], undefined_for_zero)

    return word(word), generate


# The place of the lowest bit that is set, in the word's own type; its width if none is.
lowest_bit: Any = intrinsic(_trailing_zeros)


@inlined
def without_lowest_bit(word: np.uint64) -> np.uint64:
    return word & (word - np.uint64(1))


@inlined
def count_bits(word: np.uint64) -> int:
    """The compiler knows this loop, and makes one instruction of it."""
    count = 0
    while word:
        word = without_lowest_bit(word)
        count += 1
    return count
