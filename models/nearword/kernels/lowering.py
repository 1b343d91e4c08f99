"""The bodies of `instructions`, in LLVM's terms."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from nearword.kernels.instructions import LANES, SUMMED_LANES, compare_lanes, dot_lanes, prefetch, trailing_zeros

_WORD, _INT = ir.IntType(64), ir.IntType(32)


def register() -> None:
    _register(prefetch, _prefetch, lambda address: types.void, types.Integer)
    _register(trailing_zeros, _trailing_zeros, lambda bits: types.int64, types.int64)
    _register(compare_lanes, _compare_lanes, lambda values, floor: types.int64, types.Array, types.Number)
    _register(dot_lanes, _dot_lanes, lambda values, query, count: types.float32, types.Array, types.Array, types.int64)


def _register(function: Callable[..., Any], body: Callable[..., Any], result: Callable[..., Any], *kinds: Any) -> None:
    type_callable(function)(lambda _: result)
    lower_builtin(function, *kinds)(body)


def _prefetch(context: Any, builder: Any, _: object, arguments: list[Any]) -> Any:
    pointer = ir.IntType(8).as_pointer()
    signature = ir.FunctionType(ir.VoidType(), [pointer, _INT, _INT, _INT])
    instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
    reading, every_level, data = _INT(0), _INT(3), _INT(1)
    builder.call(instruction, [builder.inttoptr(arguments[0], pointer), reading, every_level, data])
    return context.get_dummy_value()


def _trailing_zeros(_: object, builder: Any, __: object, arguments: list[Any]) -> Any:
    return builder.cttz(arguments[0], ir.IntType(1)(0))


def _compare_lanes(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
    array, given = signature.args
    floor = context.cast(builder, arguments[1], given, array.dtype)
    values = _load(context, builder, array, arguments[0], _WORD(0), LANES)
    compare = builder.fcmp_ordered if isinstance(array.dtype, types.Float) else builder.icmp_signed
    return builder.zext(
        builder.bitcast(compare(">", values, _repeated(builder, floor, LANES)), ir.IntType(LANES)), _WORD
    )


def _dot_lanes(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
    """LLVM's own loop takes twice as long on a short vector, for the sake of its last few numbers."""
    floats, width, count = ir.VectorType(ir.FloatType(), SUMMED_LANES), _WORD(SUMMED_LANES), arguments[2]

    def products(start: Any) -> Any:
        values, query = (
            _load(context, builder, signature.args[at], arguments[at], start, SUMMED_LANES) for at in (0, 1)
        )
        return builder.fmul(values if values.type == floats else builder.sitofp(values, floats), query)

    # The last lanes end with the vector, and leave out what the whole steps cover.
    rest = builder.trunc(builder.urem(count, width), _INT)
    from_end = ir.VectorType(_INT, SUMMED_LANES)(list(range(SUMMED_LANES))[::-1])
    left_over = builder.icmp_unsigned("<", from_end, _repeated(builder, rest, SUMMED_LANES))
    sums = cgutils.alloca_once_value(
        builder, builder.select(left_over, products(builder.sub(count, width)), floats(None))
    )
    with cgutils.for_range(builder, builder.udiv(count, width)) as loop:
        builder.store(builder.fadd(builder.load(sums), products(builder.mul(loop.index, width))), sums)
    total = builder.load(sums)
    while half := total.type.count // 2:
        places = ir.VectorType(_INT, half)
        low, high = (builder.shuffle_vector(total, total, places(list(range(at, at + half)))) for at in (0, half))
        total = builder.fadd(low, high)
    return builder.extract_element(total, _INT(0))


def _load(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.load(
        builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer()), align=1
    )


def _repeated(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.VectorType(value.type, lanes)(None)
    return builder.shuffle_vector(
        builder.insert_element(empty, value, _INT(0)), empty, ir.VectorType(_INT, lanes)(None)
    )
