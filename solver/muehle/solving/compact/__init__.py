"""The solver of compact tables, by algebra on sets of positions. docs/compact-method.md explains it.

Read `rules` first: it is the game, in plain Python over the few operations of `algebra`. `kernels` has those.
"""
