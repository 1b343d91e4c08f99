"""A program that compiles every kernel with numba, and writes one object file to standard output."""

import pkgutil
import sys
from importlib import import_module
from inspect import getmembers, isfunction
from typing import Any, get_type_hints

import llvmlite.binding as llvm
from numba import njit, types
from numba.extending import register_jitable

from nearword import kernels
from nearword.kernels import lowering
from nearword.kernels.entries import Entry, numba_type
from nearword.kernels.machine_code import DECLARED, REDUCTIONS, target_machine

_NO_KERNELS = ("compiler", "entries", "instructions", "lowering", "machine_code", "operands")
_OPTIONS = {"boundscheck": True, "error_model": "numpy", "fastmath": False, "forceinline": True}
_FOR_REDUCTIONS = _OPTIONS | {"fastmath": {"reassoc", "contract"}, "forceinline": False}
_RUNTIME = ("NRT_", "numba_")
#: Python owns every array, so numba's reference counts have nothing to count.
_NO_COUNTING = "define void @NRT_incref(ptr %0) { ret void } define void @NRT_decref(ptr %0) { ret void }"


def main() -> None:
    lowering.register()
    for found in pkgutil.iter_modules(kernels.__path__):
        if found.name not in _NO_KERNELS:
            module = import_module(f"{kernels.__name__}.{found.name}")
            for _, function in getmembers(module, isfunction):
                if function.__module__ == module.__name__:
                    register_jitable(**(_FOR_REDUCTIONS if function in REDUCTIONS else _OPTIONS))(function)
    sys.stdout.buffer.write(target_machine().emit_object(_optimized(_linked())))


def _linked() -> Any:
    linked = llvm.parse_assembly(_NO_COUNTING)
    for function, nogil in DECLARED.items():
        parameters = tuple(map(numba_type, get_type_hints(function, include_extras=True).values()))[:-1]
        jitted = njit(types.int64(*parameters), no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
        entry = Entry(function.__name__, jitted.overloads[parameters], nogil=nogil)
        for source in jitted.inspect_llvm(parameters), str(entry.module):
            linked.link_in(llvm.parse_assembly(source))
    exported = {function.__name__ for function in DECLARED}
    for symbol in *linked.functions, *linked.global_variables:
        if not symbol.is_declaration and symbol.name not in exported:
            symbol.linkage = "internal"
        if symbol.is_function and any(function.__name__ in symbol.name for function in REDUCTIONS):
            symbol.add_function_attribute("noinline")
    return linked


def _optimized(module: Any) -> Any:
    builder = llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    if needed := [each.name for each in module.functions if each.is_declaration and each.name.startswith(_RUNTIME)]:
        sys.exit(f"A kernel needs numba's runtime, as one that allocates does: {', '.join(needed)}.")
    return module


if __name__ == "__main__":
    main()
