"""The solver of full tables: retrograde analysis that finds the value and the depth of every position.

docs/method.md explains the method, and defines the words that this code uses. Then read in this order:

    stages.py      one unit, from its inputs on disk to its tables on disk
    indexing/      rows, columns, panels and the crossing, which all stages use
    captures/      stage 1: what a move is worth, with and without a capture
    exits/         stage 2: each entry's best move out of the unit, and its count of quiet moves
    depth_loop/    stage 3: wins and losses, depth by depth
    packing/       stage 4: statistics, digest and compression

In a stage's folder, `stage.py` is plain Python that takes memory and hands ranges of rows to threads, and `kernels.py`
is the compiled work. For the backward search alone, read `depth_loop/kernels.py`.
"""
