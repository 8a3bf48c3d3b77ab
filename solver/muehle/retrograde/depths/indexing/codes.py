"""The codes of values, compiled for kernels. `tables.full.codes` defines them."""

from muehle.native.jit import inline
from muehle.tables.full import codes

draw_code = inline(codes.draw_code)
code_of = inline(codes.code_of)
