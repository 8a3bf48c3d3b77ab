"""Choosing the instructions that kernels use on this CPU."""

import os
import platform
from functools import cache

from numba.core.registry import cpu_target

# These CPUs run pext and pdep in microcode, slower than a table look-up.
_SLOW_BMI2 = ("bdver4", "znver1", "znver2")


def target_cpu() -> tuple[str, str]:
    """Name the CPU that Numba compiles for, and its features. NUMBA_CPU_NAME and NUMBA_CPU_FEATURES override them."""
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    return name, features


@cache
def _cpu() -> tuple[str, frozenset[str]]:
    name, features = target_cpu()
    return name, frozenset(feature[1:] for feature in features.split(",") if feature.startswith("+"))


@cache
def _is_portable() -> bool:
    """Tell whether MUEHLE_PORTABLE is set, which swaps each instruction that kernels name for its portable twin."""
    return os.environ.get("MUEHLE_PORTABLE", "0") not in ("", "0")


def has_fast_bmi2() -> bool:
    name, features = _cpu()
    return "bmi2" in features and name not in _SLOW_BMI2 and not _is_portable()


def byte_shuffle() -> str | None:
    """Name the CPU extension whose instruction looks bytes up in a vector, or return None if none is to be used."""
    # Every 64-bit ARM has NEON, although on some systems LLVM lists no features.
    features = _cpu()[1] | ({"neon"} if platform.machine().lower() in ("arm64", "aarch64") else set())
    return None if _is_portable() else next((name for name in ("avx2", "ssse3", "neon") if name in features), None)


def has_gfni() -> bool:
    """Tell whether kernels may use GFNI, which rearranges the bits within the bytes of a vector in one instruction."""
    return "gfni" in _cpu()[1] and byte_shuffle() == "avx2"


def code_path() -> str:
    """Describe the instructions that kernels use on this CPU, in words such as "AVX2 vectors, pext/pdep"."""
    names = {"avx512bw": "AVX-512", "avx2": "AVX2", "neon": "NEON"}
    vectors = next((name for feature, name in names.items() if feature in {*_cpu()[1], byte_shuffle()}), "baseline")
    shuffles = "" if byte_shuffle() else ", portable shuffles"
    bits = "pext/pdep" if has_fast_bmi2() else "portable bit operations"
    return f"{vectors} vectors, {bits}{shuffles}{', GFNI' if has_gfni() else ''}"
