"""C functions that Numba compiles, but that run without it.

Importing Numba and loading one of its cached kernels takes most of a second. So the functions that a module lists in
its `__all__` are compiled to plain object code, which is kept on disk, and llvmlite alone links that in a tenth of the
time. ctypes calls them without the GIL, and so can a user's own compiled code.
"""

import ctypes
import importlib
import logging
import os
from collections.abc import Callable
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from muehle.native.cache import CodeFile, sources_digest
from muehle.support.messages import Message

_log = logging.getLogger("muehle")
_SETTINGS = "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "MUEHLE_PORTABLE"
"""The variables of the environment that change which instructions are used."""


def code_file(module: str) -> CodeFile:
    """Return the file that keeps the module's object code for this CPU."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    compiler = sources_digest(__name__), llvmlite.__version__
    return CodeFile(module, "all", (compiler, cpu, *map(os.environ.get, _SETTINGS)))


class Library:
    """The C functions of a module, loaded into this process. The library has to outlive every call of them."""

    def __init__(self, module: str) -> None:
        file = code_file(module)
        if (code := file.load()) is None:
            _log.info(Message("Compiling the reader for this CPU; it is then kept."))
            if not file.save(code := _object_code(module)):
                _log.warning(
                    Message(
                        "{path} cannot be written, so each run compiles anew. NUMBA_CACHE_DIR names another folder.",
                        path=file.path.parent,
                    )
                )
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def function(self, name: str, arguments: int, *further: Any) -> Callable[..., int]:
        """Wrap the C function `name` for ctypes. It takes so many 64-bit integers, and then the `further` types."""
        kind = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments, *further)
        return kind(self._engine.get_function_address(f"muehle_{name}"))


def _target_machine(cpu: str = "", features: str = "", triple: str = "") -> llvm.TargetMachine:
    return llvm.Target.from_triple(triple or llvm.get_process_triple()).create_target_machine(
        cpu, features, 3, jit=True
    )


def _object_code(module: str) -> bytes:
    from muehle.native.target import target_cpu

    machine = _target_machine(*target_cpu())
    code: bytes = machine.emit_object(_program(module, machine))
    return code


def _program(module: str, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    """Compile a module's C functions into one optimised module of LLVM's, which calls nothing outside itself."""
    from muehle.native.jit import c_function

    source = importlib.import_module(module)
    parts = [part for name in source.__all__ for part in c_function(getattr(source, name), f"muehle_{name}")]
    context = llvm.create_context()  # the global one is Numba's, which another thread may be using
    program = llvm.parse_assembly(parts[0], context)
    for part in parts[1:]:
        program.link_in(llvm.parse_assembly(part, context))
    for item in (*program.functions, *program.global_variables):
        if not item.is_declaration and not item.name.startswith("muehle_"):
            item.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(program, passes)
    if needed := [each.name for each in program.functions if each.is_declaration and not each.name.startswith("llvm.")]:
        raise RuntimeError(f"{module} cannot run without Numba, because it needs {', '.join(needed)}")
    return program
