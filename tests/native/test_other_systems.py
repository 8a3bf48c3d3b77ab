"""The core is linked by llvmlite alone, so on each system it may need only what every process there has."""

import os
import re
import subprocess
import sys

import pytest

IN_EVERY_PROCESS = {"memcpy", "memmove", "memset"}
TRIPLES = ["arm64-apple-macosx11.0.0", "x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc"]
EMITTING = """
import re, sys
import llvmlite.binding as llvm
from muehle.native import linking

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
source = str(linking._program("muehle.reading.core.entry_points", linking._target_machine()))
for triple in sys.argv[1:]:
    program = llvm.parse_assembly(re.sub(r'"target-(cpu|features)"="[^"]*"', "", source))
    machine = linking._target_machine(triple=triple)
    program.triple, program.data_layout = triple, str(machine.target_data)
    print(machine.emit_assembly(program), end="\\f")
"""


@pytest.fixture(scope="module")
def assemblies():
    portable = os.environ | {"MUEHLE_PORTABLE": "1", "NUMBA_CPU_NAME": "generic"}
    output = subprocess.check_output([sys.executable, "-c", EMITTING, *TRIPLES], env=portable, text=True)
    return dict(zip(TRIPLES, output.split("\f"), strict=False))


def test_the_core_needs_no_symbol_that_another_system_lacks(assemblies):
    for triple in TRIPLES:
        text = assemblies[triple]
        defined = set(re.findall(r"^\"?([\w.$@]+)\"?:", text, re.MULTILINE))
        # A call names its target, or in the large code model first loads the target's address.
        naming = r"(?:^\t(?:bl|b|callq|jmp)\t|movabsq\t\$|adrp\t\w+, |:abs_g0_nc:)"
        used = set(re.findall(naming + r"([A-Za-z_][\w.$]*(?:@[0-9a-f]+)?)", text, re.MULTILINE))
        # Apple's symbols have a prefix. But when llvmlite runs on Windows, it emits ELF for every system.
        prefix = "_" if "apple" in triple and os.name != "nt" else ""
        assert f"{prefix}muehle_value" in defined, triple
        assert used & defined
        assert {name.removeprefix(prefix) for name in used - defined} <= IN_EVERY_PROCESS, triple
