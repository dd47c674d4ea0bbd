"""Sixteen floats that a kernel treats as one. As float32 they are a cache line and a register.

Left to itself the compiler makes vectors of long loops only, and ours are as short as a batch of
matches or reports. Here each function is given twice: as NumPy, which says what it means, and as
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
HALF = WIDTH // 2

Lanes = np.ndarray


def empty_rows(*shape: int) -> np.ndarray:
    """A float32 array of `shape` + (WIDTH,), none of whose rows straddles two cache lines."""
    return aligned(*shape, WIDTH, dtype=np.float32)


def load(rows: np.ndarray, row: int) -> Lanes:
    return rows[row].copy()


def load_half(rows: np.ndarray, row: int) -> Lanes:
    """From rows of `HALF` as many lanes, for work that seldom fills more."""
    return rows[row].copy()


def store(rows: np.ndarray, row: int, values: Lanes) -> None:
    rows[row] = values


def where(condition: Lanes, chosen: Lanes | float, otherwise: Lanes | float) -> Lanes:
    return np.where(condition, chosen, otherwise)


def widened(values: Lanes) -> Lanes:
    """As float64, which arithmetic keeps. A sum that is then `narrowed` forgets its order."""
    return values.astype(np.float64)


def narrowed(values: Lanes) -> Lanes:
    return values.astype(np.float32)


def bits(condition: Lanes) -> np.uint64:
    """Bit i says whether the condition holds in lane i."""
    return np.uint64(condition @ 2 ** np.arange(len(condition)))


def truths(word: np.uint64) -> Lanes:
    """The opposite of `bits`."""
    return int(word) >> np.arange(WIDTH) & 1 == 1


@inlined
def at_least(values: Lanes, bound: Lanes | float) -> Lanes:
    return where(values > bound, values, bound)


@inlined
def at_most(values: Lanes, bound: Lanes | float) -> Lanes:
    return where(values < bound, values, bound)


class _VectorType(types.Type):
    def __init__(self, element: Any, width: int = WIDTH) -> None:
        super().__init__(f"{width} lanes of {element}")
        self.element, self.width = element, width


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def _numbers(*kinds: Any) -> _VectorType | None:
    """The most precise type of the vectors of numbers among these, if they have one width."""
    found = {k for k in kinds if isinstance(k, _VectorType) and k.element != types.boolean}
    return max(found, key=lambda k: k.element) if len({k.width for k in found}) == 1 else None


def _truths(*kinds: Any) -> _VectorType | None:
    numbers = _numbers(*kinds)
    return numbers and _VectorType(types.boolean, numbers.width)


def _operand(context: Any, builder: Any, numbers: Any, kind: Any, value: Any) -> Any:
    """An array becomes a pointer to its rows, and a number is repeated in every lane."""
    vector, index = context.get_value_type(numbers), ir.IntType(32)
    if isinstance(kind, types.Array):
        data = array_fields(context, builder, kind, value).data
        return builder.bitcast(data, vector.as_pointer())
    if isinstance(kind, types.Number):
        number = context.cast(builder, value, kind, numbers.element)
        alone = builder.insert_element(vector(None), number, index(0))
        return builder.shuffle_vector(alone, alone, ir.VectorType(index, vector.count)(None))
    return value if kind.element == types.boolean else builder.fpext(value, vector)


def _instruction(
    function: Callable[..., Any],
    forms: list[tuple[Any, ...]],
    result: Callable[..., types.Type | None],
    emit: Callable[..., Any],
) -> None:
    """Have `function`, called with one of these forms of arguments, compile to `emit`.

    `result` gives its type from those of the arguments, or None if they do not go together.
    """

    def result_of(*kinds: Any) -> types.Type | None:
        fits = (len(form) == len(kinds) and all(map(isinstance, kinds, form)) for form in forms)
        return result(*kinds) if any(fits) else None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        kinds, operands = signature.args, list(values)
        if numbers := _numbers(signature.return_type, *kinds):
            pairs = zip(kinds, values, strict=True)
            operands = [_operand(context, builder, numbers, *each) for each in pairs]
        if isinstance(kinds[0], types.Array):
            row = context.cast(builder, values[1], kinds[1], types.intp)
            operands[:2] = [builder.gep(operands[0], [row])]
        emitted = emit(builder, *operands)
        return context.get_dummy_value() if signature.return_type == types.none else emitted

    # numba reads the number of arguments from the typer's signature.
    typer: Any = result_of
    typer.__signature__ = inspect.signature(function)
    type_callable(function)(lambda context: typer)
    for form in forms:
        lower_builtin(function, *form)(lower)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _load(builder: ir.IRBuilder, row: Any) -> Any:
    return builder.load(row, align=4)


def _narrowed(builder: ir.IRBuilder, values: Any) -> Any:
    return builder.fptrunc(values, ir.VectorType(ir.FloatType(), WIDTH))


def _bits(builder: ir.IRBuilder, condition: Any) -> Any:
    word = builder.bitcast(condition, ir.IntType(condition.type.count))
    return builder.zext(word, ir.IntType(64))


def _spread_bits(builder: ir.IRBuilder, word: Any) -> Any:
    low_bits = builder.trunc(word, ir.IntType(WIDTH))
    return builder.bitcast(low_bits, ir.VectorType(ir.IntType(1), WIDTH))


_ROW = types.Array, types.Integer
_ONE = [(_VectorType,)]
_TWO = [(_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType)]

_instruction(load, [_ROW], lambda rows, row: _VectorType(rows.dtype), _load)
_instruction(load_half, [_ROW], lambda rows, row: _VectorType(rows.dtype, HALF), _load)
_instruction(
    store,
    [(*_ROW, _VectorType)],
    lambda rows, row, new: types.none if rows.dtype == new.element else None,
    lambda builder, row, new: builder.store(new, row, 4),
)
_instruction(where, [(_VectorType, *two) for two in _TWO], _numbers, ir.IRBuilder.select)
_instruction(widened, _ONE, lambda values: _VectorType(types.float64), lambda builder, wide: wide)
_instruction(narrowed, _ONE, lambda values: _VectorType(types.float32), _narrowed)
_instruction(bits, _ONE, lambda condition: types.uint64, _bits)
_instruction(truths, [(types.Integer,)], lambda word: _VectorType(types.boolean), _spread_bits)
_instruction(operator.add, _TWO, _numbers, ir.IRBuilder.fadd)
_instruction(operator.sub, _TWO, _numbers, ir.IRBuilder.fsub)
_instruction(operator.mul, _TWO, _numbers, ir.IRBuilder.fmul)
_instruction(operator.truediv, _TWO, _numbers, ir.IRBuilder.fdiv)
_instruction(operator.lt, _TWO, _truths, _comparison("<"))
_instruction(operator.le, _TWO, _truths, _comparison("<="))
_instruction(operator.gt, _TWO, _truths, _comparison(">"))
_instruction(operator.ge, _TWO, _truths, _comparison(">="))
_instruction(operator.eq, _TWO, _truths, _comparison("=="))
_instruction(operator.xor, _TWO[:1], lambda a, b: a, ir.IRBuilder.xor)
_instruction(operator.or_, _TWO[:1], lambda a, b: a, ir.IRBuilder.or_)
