"""What compiled code stands on: the compile policy and a few machine primitives. Importing any of it loads Numba."""
