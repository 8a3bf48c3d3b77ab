"""The codes of values, compiled for kernels. `tables.full.codes` defines them. In one byte:

    code       0          1       ...   128   ...     254        255
    value  loss in 0  loss in 2   ...   draw  ...   win in 3   win in 1

A greater code is better for the mover, so the best move is a plain maximum. One step of the code is two plies.
"""

from muehle.native.jit import inline
from muehle.tables.full import codes

draw_code = inline(codes.draw_code)
code_of = inline(codes.code_of)
