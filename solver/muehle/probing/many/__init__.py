"""Probing whole arrays of positions, in compiled code. It is the only part of probing that imports Numba."""
