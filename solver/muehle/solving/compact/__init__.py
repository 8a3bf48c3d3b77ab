"""The solver of compact tables, by algebra on sets of positions. docs/compact-method.md explains it.

Read `rules` first: it states the game in plain Python, over the few set operations of `algebra`. The compiled loops
behind those operations are in `kernels`.
"""
