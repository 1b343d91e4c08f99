"""The bodies of `instructions`, in LLVM's terms."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from nearword.kernels.instructions import LANES, compare_lanes, prefetch, trailing_zeros

_WORD = ir.IntType(64)


def register() -> None:
    _register(prefetch, _prefetch, lambda address: types.void, types.Integer)
    _register(trailing_zeros, _trailing_zeros, lambda bits: types.int64, types.int64)
    _register(compare_lanes, _compare_lanes, lambda values, floor: types.int64, types.Array, types.Number)


def _register(function: Callable[..., Any], body: Callable[..., Any], result: Callable[..., Any], *kinds: Any) -> None:
    type_callable(function)(lambda _: result)
    lower_builtin(function, *kinds)(body)


def _prefetch(context: Any, builder: Any, _: object, arguments: list[Any]) -> Any:
    pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
    instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
    reading, every_level, data = number(0), number(3), number(1)
    builder.call(instruction, [builder.inttoptr(arguments[0], pointer), reading, every_level, data])
    return context.get_dummy_value()


def _trailing_zeros(_: object, builder: Any, __: object, arguments: list[Any]) -> Any:
    return builder.cttz(arguments[0], ir.IntType(1)(0))


def _compare_lanes(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
    array, given = signature.args
    floor = context.cast(builder, arguments[1], given, array.dtype)
    lanes, firsts = ir.VectorType(floor.type, LANES), ir.VectorType(ir.IntType(32), LANES)([0] * LANES)
    data = context.make_array(array)(context, builder, arguments[0]).data
    values = builder.load(builder.bitcast(data, lanes.as_pointer()), align=1)
    floors = builder.shuffle_vector(builder.insert_element(lanes(None), floor, _WORD(0)), lanes(None), firsts)
    compare = builder.fcmp_ordered if isinstance(array.dtype, types.Float) else builder.icmp_signed
    return builder.zext(builder.bitcast(compare(">", values, floors), ir.IntType(LANES)), _WORD)
