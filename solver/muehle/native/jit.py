"""The compile policy: every compiled function is a `kernel`, a `c_function`, or a helper of those."""

import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba.core import compiler, event, serialize
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary

from muehle.native.cache import CodeFile
from muehle.native.target import code_path
from muehle.support.errors import ResourceError
from muehle.support.forking import holds_off_forks

if numba.config.DISABLE_JIT:
    raise ResourceError("muehle's kernels cannot run as plain Python. Unset NUMBA_DISABLE_JIT.")

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code allocates nothing, so it does without reference counts, and it never raises.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


class _KernelCache(NullCache):  # type: ignore[misc]
    """One kernel's cache, with a file for each signature and CPU."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _file(self, signature: Any, codegen: Any) -> CodeFile:
        tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__, code_path()
        return CodeFile(self._function.__module__, self._function.__name__, (tools, signature, codegen.magic_tuple()))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own cache has `context` import all its compiler here, which takes most of a second. Kernels use none
        # of the run-time library that this sets up.
        code = self._file(signature, context.codegen()).load()
        return code and compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code that holds an address of this process, such as that of a large array, is of no use to another.
        if not compiled.library.has_dynamic_globals:
            self._file(signature, compiled.codegen).save(serialize.dumps(compiled._reduce()))


def kernel(function: F) -> F:
    """Compile `function` at its first call from Python, and keep it on disk. It releases the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _KernelCache(function)
    dispatcher.compile = holds_off_forks(dispatcher.compile)
    return cast(F, dispatcher)


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, which is left as LLVM's source for its callers to take in.

    Numba would optimise each helper, and make machine code of it, together with all helpers below it. That is most of
    the time of compiling, and of no use, since only the outermost function is ever run.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.flags.no_compile = True
        # Numba tells compiled functions apart by their entry points, so each gets some built-in method of its own.
        compiled = super().compile_extra(function)._replace(entry_point=[].copy)
        compiled.target_context.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
        compiled.library.finalize()
        return compiled


def helper(function: F, **options: bool) -> F:
    """Compile `function` for other compiled functions to call. LLVM decides whether to copy it into them."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(pipeline_class=_HelperCompiler, **wrappers, **_OPTIONS, **options)(function))


def inline(function: F) -> F:
    """Compile `function` into each compiled function that calls it."""
    return helper(function, forceinline=True)


def c_function(function: Callable[..., int], name: str) -> list[str]:
    """Compile `function` to a C function of 64-bit integers with this `name`. Return LLVM's source, in two parts."""
    arguments, dispatcher = (numba.int64,) * len(inspect.signature(function).parameters), cast(Any, helper(function))
    dispatcher.compile(numba.int64(*arguments))
    compiled, module, word = dispatcher.overloads[arguments], ir.Module(), ir.IntType(64)
    wrapper, context = (
        ir.Function(module, ir.FunctionType(word, [word] * len(arguments)), name),
        compiled.target_context,
    )
    builder, callee = ir.IRBuilder(wrapper.append_basic_block()), context.declare_function(module, compiled.fndesc)
    builder.ret(context.call_conv.call_function(builder, callee, numba.int64, arguments, wrapper.args)[1])
    module.triple = ""
    return [compiled.library.get_llvm_str(), str(module)]


@contextmanager
def on_compiling(notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify` once if a kernel has to be compiled, rather than loaded, inside this block."""

    class Listener(event.Listener):  # type: ignore[misc]
        notified = False

        def on_start(self, started: Any) -> None:
            if not self.notified:
                self.notified = True
                notify()

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
