"""Vectors of 32 floats for numba kernels.

A loop that numba vectorizes by itself keeps its running sums in memory. A `Lanes` value stays
in registers, and LLVM maps it to whatever vector instructions the machine has. Lanes never mix,
so results do not depend on the machine. Loads and stores are not bounds-checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 32

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)


class Lanes(types.Type):
    """The numba type of a vector."""


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_LANES = Lanes("Lanes")
_ARRAY = types.float32[::1]


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM instructions into one that kernels can call."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _ARRAY else value
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return emit(builder, *values)

        typers = (
            lambda context, a: (signature, generate),
            lambda context, a, b: (signature, generate),
            lambda context, a, b, c: (signature, generate),
        )
        return intrinsic(typers[len(signature.args) - 1])

    return define


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


@_operation(_LANES(_ARRAY, types.intp))
def load(builder: Any, data: Any, offset: Any) -> Any:
    """The values from `offset` on."""
    return builder.load(_address(builder, data, offset), align=4, typ=_FLOATS)


@_operation(types.none(_ARRAY, types.intp, _LANES))
def store(builder: Any, data: Any, offset: Any, lanes: Any) -> None:
    """Write the lanes from `offset` on."""
    builder.store(lanes, _address(builder, data, offset), align=4)


@_operation(_LANES(types.float32))
def repeat(builder: Any, value: Any) -> Any:
    """One value in every lane."""
    first = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


@_operation(_LANES(_LANES, _LANES))
def add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_operation(_LANES(_LANES, _LANES))
def gap(builder: Any, a: Any, b: Any) -> Any:
    """The absolute difference, capped at 1."""
    bits = builder.bitcast(builder.fsub(a, b), _WORDS)
    size = builder.bitcast(builder.and_(bits, _WORDS(0x7FFFFFFF)), _FLOATS)
    return _pick(builder, "<", size, _FLOATS(1.0))


@_operation(_LANES(_LANES, _LANES, _LANES))
def clip(builder: Any, value: Any, low: Any, high: Any) -> Any:
    return _pick(builder, "<", _pick(builder, ">", value, low), high)


@_operation(_LANES(_LANES, types.uint32, _LANES))
def where_bit(builder: Any, sets: Any, bit: Any, value: Any) -> Any:
    """`value` in the lanes of `sets`, read as bit sets, that hold `bit`, and 1 in the others."""
    first = builder.insert_element(_WORDS(None), bit, ir.IntType(32)(0))
    bits = builder.shuffle_vector(first, first, _WORDS(None))
    held = builder.and_(builder.bitcast(sets, _WORDS), bits)
    return builder.select(builder.icmp_unsigned("!=", held, _WORDS(None)), value, _FLOATS(1.0))


@_operation(types.int64(_LANES, _LANES))
def below(builder: Any, a: Any, b: Any) -> Any:
    """The set of lanes in which `a` is less than `b`, one bit each."""
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@_operation(types.int64(types.int64))
def first_lane(builder: Any, lanes: Any) -> Any:
    """The lowest member of a set of lanes that is not empty."""
    return builder.cttz(lanes, ir.IntType(1)(1))


def _pick(builder: Any, comparison: str, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)
