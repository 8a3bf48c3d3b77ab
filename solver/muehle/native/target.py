"""Which code path this CPU gets."""

import os
from functools import cache

from numba.core.registry import cpu_target

# These run pext and pdep in microcode, slower than a table look-up.
_SLOW_BMI2 = ("bdver4", "znver1", "znver2")


@cache
def _cpu() -> tuple[str, frozenset[str]]:
    """The CPU that Numba compiles for, which NUMBA_CPU_NAME and NUMBA_CPU_FEATURES can override."""
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    return name, frozenset(feature[1:] for feature in features.split(",") if feature.startswith("+"))


@cache
def has_fast_bmi2() -> bool:
    name, features = _cpu()
    return "bmi2" in features and name not in _SLOW_BMI2 and os.environ.get("MUEHLE_PORTABLE", "0") in ("", "0")


def code_path() -> str:
    """The path in words, such as "AVX2 vectors, pext/pdep"."""
    names = {"avx512bw": "AVX-512", "avx2": "AVX2", "neon": "NEON"}
    vectors = next((name for feature, name in names.items() if feature in _cpu()[1]), "baseline")
    return f"{vectors} vectors, {'pext/pdep' if has_fast_bmi2() else 'portable bit operations'}"
