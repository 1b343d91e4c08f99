"""Loading the kernels without numba, which would add most of a second and 50 MB of its own to every worker.

The package's build compiles them. If it could not do so for this processor, the first import does, into the cache.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

FOLDER = Path(__file__).parent
#: Set for the compiler's own process, where a kernel stays a Python function.
_COMPILING = "NEARWORD_COMPILING"
#: In that process: each kernel, and whether it lets other threads run.
DECLARED: dict[Callable[..., int], bool] = {}
REDUCTIONS: set[Callable[..., Any]] = set()

#: Each entry is handed these as its `self`.
CLASSES: list[type] = [np.ndarray, TypeError, IndexError]

_METH_VARARGS = 1
_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.py_object)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class _MethodDef(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p)]


def kernel(*, nogil: bool = False) -> Callable[[Function], Function]:
    """Replaces a function with a built-in one that runs its machine code."""

    def replace(function: Function) -> Function:
        if _COMPILING in os.environ:
            DECLARED[function] = nogil
            return function
        name, engine = function.__name__, _engine()
        method = _MethodDef(name.encode(), engine.get_function_address(name), _METH_VARARGS)
        # A built-in function holds its module, here whatever must live as long as it does.
        return cast(Function, _new_builtin(ctypes.addressof(method), tuple(CLASSES), (method, engine)))

    return replace


def reduction(function: Function) -> Function:
    """Marks a sum that SIMD may reorder. It is never inlined, so that it rounds alike for every caller."""
    REDUCTIONS.add(function)
    return function


@cache
def processor() -> str:
    """One target serves AVX2 and AVX-512 alike, so that both give the same scores."""
    features = llvm.get_host_cpu_features()
    return "x86-64-v3" if all(map(features.get, ("avx2", "fma", "bmi2", "f16c"))) else "generic"


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(processor(), opt=3, jit=True)


def file_name() -> str:
    """Changes with the source, so that stale code is never loaded."""
    sources = b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.py")))
    return f"{llvm.get_process_triple()}-{processor()}-{hashlib.sha256(sources).hexdigest()[:16]}.o"


def compiled() -> bytes:
    # numba would optimise each function again wherever it is called. The compiler does it once, for `processor`.
    settings = {_COMPILING: "1", "NUMBA_OPT": "0", "NUMBA_CPU_NAME": processor(), "NUMBA_CPU_FEATURES": ""}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    command = [sys.executable, "-m", "nearword.kernels.compiler"]
    return subprocess.check_output(command, cwd=FOLDER.parents[1], env=inherited | settings)


@cache
def _engine() -> Any:
    llvm.check_jit_execution()  # or the first kernel would crash
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code()))
    engine.finalize_object()
    return engine


def _object_code() -> bytes:
    with suppress(FileNotFoundError):
        return (FOLDER / file_name()).read_bytes()
    from nearword.progress import log
    from nearword.store.user_cache import cache_folder

    with suppress(OSError):
        return (cache_folder("kernels") / file_name()).read_bytes()
    log.warning("Nearword was installed for another processor. Compiling its kernels takes about 20 seconds.")
    code = compiled()
    with suppress(OSError):  # without a cache, the next launch compiles again
        path = cache_folder("kernels") / file_name()
        with (draft := path.with_suffix(f".{os.getpid()}")).open("wb") as file:
            file.write(code)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return code
