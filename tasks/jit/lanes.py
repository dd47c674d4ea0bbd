"""Sixteen float32 values that a kernel treats as one, which is a cache line and a vector register.

Left to itself the compiler makes vectors of long loops only, and the tolerance model's are as short
as a batch of matches. Here each function is given twice: as NumPy, which says what it means, and as
the LLVM instruction that numba puts in its place. LLVM splits the vectors on narrower CPUs.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import inlined
from spreadlab.tasks.jit.numba_internals import array_fields

WIDTH = 16

Lanes = np.ndarray


def empty_rows(*shape: int) -> np.ndarray:
    """A float32 array of `shape` + (WIDTH,), none of whose rows straddles two cache lines."""
    return aligned(*shape, WIDTH, dtype=np.float32)


def load(rows: np.ndarray, row: int) -> Lanes:
    return rows[row].copy()


def store(rows: np.ndarray, row: int, values: Lanes) -> None:
    rows[row] = values


def where(condition: Lanes, chosen: Lanes | float, otherwise: Lanes | float) -> Lanes:
    return np.where(condition, chosen, otherwise)


@inlined
def at_least(values: Lanes, bound: float) -> Lanes:
    return where(values > bound, values, bound)


@inlined
def at_most(values: Lanes, bound: float) -> Lanes:
    return where(values < bound, values, bound)


class _VectorType(types.Type):
    def __init__(self, element: str) -> None:
        super().__init__(f"lanes of {element}")


_NUMBERS, _TRUTHS = _VectorType("float32"), _VectorType("bool")
_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        vector = _FLOATS if kind == _NUMBERS else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, kind, vector)


def _operand(context: Any, builder: ir.IRBuilder, kind: types.Type, value: Any) -> Any:
    """An array becomes a pointer to its rows, and a number is repeated in every lane."""
    if isinstance(kind, types.Array):
        data = array_fields(context, builder, kind, value).data
        return builder.bitcast(data, _FLOATS.as_pointer())
    if isinstance(kind, types.Number):
        number = context.cast(builder, value, kind, types.float32)
        alone = builder.insert_element(_FLOATS(None), number, _INT(0))
        return builder.shuffle_vector(alone, alone, ir.VectorType(_INT, WIDTH)(None))
    return value


def _instruction(
    function: Callable[..., Any],
    forms: list[tuple[Any, ...]],
    result: types.Type,
    emit: Callable[..., Any],
) -> None:
    """Have `function`, called with one of these forms of arguments, compile to `emit`."""

    def result_of(*kinds: Any) -> types.Type | None:
        fits = (len(form) == len(kinds) and all(map(isinstance, kinds, form)) for form in forms)
        return result if any(fits) else None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        kinds = signature.args
        operands = [_operand(context, builder, *each) for each in zip(kinds, values, strict=True)]
        if isinstance(kinds[0], types.Array):
            row = context.cast(builder, values[1], kinds[1], types.intp)
            operands[:2] = [builder.gep(operands[0], [row])]
        emitted = emit(builder, *operands)
        return context.get_dummy_value() if result == types.none else emitted

    # numba reads the number of arguments from the typer's signature.
    typer: Any = result_of
    typer.__signature__ = inspect.signature(function)
    type_callable(function)(lambda context: typer)
    for form in forms:
        lower_builtin(function, *form)(lower)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


_ROW = types.Array, types.Integer
_TWO = [(_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType)]

_instruction(load, [_ROW], _NUMBERS, lambda builder, row: builder.load(row, align=4))
_instruction(
    store, [(*_ROW, _VectorType)], types.none, lambda builder, row, new: builder.store(new, row, 4)
)
_instruction(where, [(_VectorType, *two) for two in _TWO], _NUMBERS, ir.IRBuilder.select)
_instruction(operator.add, _TWO, _NUMBERS, ir.IRBuilder.fadd)
_instruction(operator.sub, _TWO, _NUMBERS, ir.IRBuilder.fsub)
_instruction(operator.mul, _TWO, _NUMBERS, ir.IRBuilder.fmul)
_instruction(operator.truediv, _TWO, _NUMBERS, ir.IRBuilder.fdiv)
_instruction(operator.lt, _TWO, _TRUTHS, _comparison("<"))
_instruction(operator.gt, _TWO, _TRUTHS, _comparison(">"))
_instruction(operator.ge, _TWO, _TRUTHS, _comparison(">="))
_instruction(operator.eq, _TWO[1:], _TRUTHS, _comparison("=="))
_instruction(operator.xor, _TWO[:1], _TRUTHS, ir.IRBuilder.xor)
_instruction(operator.or_, _TWO[:1], _TRUTHS, ir.IRBuilder.or_)
