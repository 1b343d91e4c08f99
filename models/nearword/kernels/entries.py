"""The C function through which Python calls a kernel. numba's own needs numba to be loaded."""

from typing import Any, get_args, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from nearword.kernels.machine_code import CLASSES

_WORD, _INT, _BYTE = cgutils.intp_t, ir.IntType(32), ir.IntType(8)
_POINTER = _BYTE.as_pointer()
# numpy's `PyArrayObject` (data, ndim, shape, strides, base, dtype, flags) and `PyArray_Descr` (type, kind, number,
# flags, itemsize), each after an object's header.
_HEADER = ir.ArrayType(_BYTE, object.__basicsize__)
_DTYPE = ir.LiteralStructType([_HEADER, _POINTER, _BYTE, _INT, ir.IntType(64), _WORD])
_ARRAY = ir.LiteralStructType(
    [_HEADER, _POINTER, _INT, _WORD.as_pointer(), _POINTER, _POINTER, _DTYPE.as_pointer(), _INT]
)
_C_CONTIGUOUS = 1


def numba_type(hint: Any) -> Any:
    if hint is bytes:
        return types.Array(types.uint8, 1, "C", readonly=True)
    if get_args(hint):
        _, scalar, ndim = get_args(hint)
        return types.Array(numba.from_dtype(np.dtype(scalar)), ndim, "C")
    if issubclass(hint, tuple):
        return types.NamedTuple(list(map(numba_type, get_type_hints(hint, include_extras=True).values())), hint)
    return types.float64 if hint is float else types.int64


class Entry:
    """Its `module` defines `name(classes, arguments)`, which checks and unpacks a tuple and calls `compiled`."""

    def __init__(self, name: str, compiled: Any, *, nogil: bool) -> None:
        self._context = context = compiled.target_context
        self.module = context.create_module(name)
        function = ir.Function(self.module, ir.FunctionType(_POINTER, [_POINTER, _POINTER]), name)
        self._builder = builder = ir.IRBuilder(function.append_basic_block())
        self._python = python = context.get_python_api(builder)
        self._classes, arguments = function.args
        kinds = compiled.signature.args
        values = self._items(kinds, arguments)
        self._require(cgutils.is_null(builder, python.err_occurred()), None)

        thread = python.save_thread() if nogil else None
        callee = context.declare_function(self.module, compiled.fndesc)
        status, result = context.call_conv.call_function(builder, callee, types.int64, kinds, values)
        if nogil:
            python.restore_thread(thread)
        self._require(status.is_ok, IndexError, "an index is out of bounds")
        builder.ret(python.long_from_longlong(result))

    def _items(self, kinds: Any, items: Any) -> list[Any]:
        size = self._python.tuple_size(items)
        self._require(self._equal(size, len(kinds)), TypeError, f"expected a tuple of {len(kinds)}")
        return [self._value(kind, self._python.tuple_getitem(items, at)) for at, kind in enumerate(kinds)]

    def _value(self, kind: Any, given: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return self._context.make_tuple(self._builder, kind, self._items(kind.types, given))
        if not isinstance(kind, types.Array):
            return (self._python.float_as_double if kind == types.float64 else self._python.long_as_longlong)(given)
        data, shape = self._array(kind, given) if kind.mutable else self._bytes(given)
        strides = [_WORD(kind.dtype.bitwidth // 8)]
        for length in shape[:0:-1]:
            strides.insert(0, self._builder.mul(strides[0], length))
        array = self._context.make_array(kind)(self._context, self._builder)
        data = self._builder.bitcast(data, array.data.type)
        self._context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
        return array._getvalue()

    def _bytes(self, given: Any) -> tuple[Any, list[Any]]:
        data, size = (cgutils.alloca_once(self._builder, kind) for kind in (_POINTER, _WORD))
        self._require(self._python.bytes_as_string_and_size(given, data, size), None)
        return self._builder.load(data), [self._builder.load(size)]

    def _array(self, kind: Any, given: Any) -> tuple[Any, list[Any]]:
        builder, dtype, message = self._builder, np.dtype(kind.dtype.name), f"expected {kind}"
        is_instance = cgutils.get_or_insert_function(
            self.module, ir.FunctionType(_INT, [_POINTER, _POINTER]), "PyObject_IsInstance"
        )
        self._require(self._equal(builder.call(is_instance, [given, self._class(np.ndarray)]), 1), TypeError, message)
        _, data, ndim, shape, _, _, described, flags = self._fields(builder.bitcast(given, _ARRAY.as_pointer()))
        _, _, letter, _, _, itemsize = self._fields(described)
        fits = self._equal(builder.and_(flags, _INT(_C_CONTIGUOUS)), _C_CONTIGUOUS)
        for found, wanted in (ndim, kind.ndim), (letter, ord(dtype.kind)), (itemsize, dtype.itemsize):
            fits = builder.and_(fits, self._equal(found, wanted))
        self._require(fits, TypeError, message)
        return data, [builder.load(builder.gep(shape, [_WORD(axis)])) for axis in range(kind.ndim)]

    def _class(self, wanted: type) -> Any:
        return self._python.tuple_getitem(self._classes, CLASSES.index(wanted))

    def _fields(self, pointer: Any) -> list[Any]:
        return cgutils.unpack_tuple(self._builder, self._builder.load(pointer))  # type: ignore[no-any-return]

    def _equal(self, value: Any, constant: int) -> Any:
        return self._builder.icmp_signed("==", value, value.type(constant))

    def _require(self, condition: Any, error: type | None, message: str = "") -> None:
        """Otherwise the call raises `error`, or the one that Python has set."""
        with self._builder.if_then(self._builder.not_(condition), likely=False):
            if error:
                self._python.err_set_string(self._class(error), f"{self.module.name}: {message}")
            self._builder.ret(_POINTER(None))
