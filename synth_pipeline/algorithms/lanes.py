"""Vectors of 32 floats, in single or double precision, for numba kernels.

A loop that numba vectorizes by itself keeps its running sums in memory. A `Lanes` value stays
in registers, and LLVM maps it to whatever vector instructions the machine has. Loads and stores
take flat contiguous arrays and are not bounds-checked. No value may be NaN.

numba's cache does not notice edits here: delete `__pycache__` after one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 32

_WORD = ir.IntType(32)


class Lanes(types.Type):
    """The numba type of a vector."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


def _operation(result: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM instructions into one that kernels can call.

    It gets each array as a pointer. Its result is by default lanes like its first argument.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def typer(_: Any, *kinds: Any) -> Any:
            def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
                values = cgutils.unpack_tuple(builder, packed[0])
                for at, kind in enumerate(kinds):
                    if isinstance(kind, types.Array):
                        values[at] = context.make_array(kind)(context, builder, values[at]).data
                return emit(builder, *values)

            returned = result or Lanes(getattr(kinds[0], "dtype", kinds[0]))
            return returned(types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typer)

    return define


def _address(builder: Any, data: Any, offset: Any) -> Any:
    vector = ir.VectorType(data.type.pointee, LANES)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_WORD, LANES)(None))


def _call(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(vector, [vector] * len(values)),
        f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}",
    )
    return builder.call(function, values)


def _where_below(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


repeat = _operation()(_repeat)
where_below = _operation()(_where_below)


@_operation()
def load(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load(_address(builder, data, offset), align=4)


@_operation(types.none)
def store(builder: Any, data: Any, offset: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, data, offset), align=4)


@_operation()
def minimum(builder: Any, a: Any, b: Any) -> Any:
    return _where_below(builder, a, b, a, b)


@_operation()
def maximum(builder: Any, a: Any, b: Any) -> Any:
    return _where_below(builder, b, a, a, b)


@_operation()
def sqrt(builder: Any, a: Any) -> Any:
    return _call(builder, "sqrt", a)


@_operation()
def add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_operation()
def add_squared_gap(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """total + (a - b)²."""
    difference = builder.fsub(a, b)
    return _call(builder, "fmuladd", difference, difference, total)


@_operation()
def capped_gap(builder: Any, a: Any, b: Any) -> Any:
    """min(1, |a - b|)."""
    size, one = _call(builder, "fabs", builder.fsub(a, b)), a.type(1.0)
    return _where_below(builder, size, one, size, one)


@_operation()
def where_bit(builder: Any, sets: Any, bit: Any, then: Any) -> Any:
    """`then` in the lanes of `sets`, float32 read as bit sets, that hold `bit`; 1 in the others."""
    bits = _repeat(builder, builder.trunc(bit, _WORD))
    held = builder.and_(builder.bitcast(sets, bits.type), bits)
    return builder.select(builder.icmp_unsigned("!=", held, bits.type(None)), then, then.type(1.0))


@_operation(types.int64)
def below(builder: Any, a: Any, b: Any) -> Any:
    """The bit set of the lanes in which `a` is less than `b`."""
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@_operation(types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The least member of a bit set that is not empty."""
    return builder.cttz(bits, ir.IntType(1)(1))
