"""Units, the plan and its estimates, for any solver. Nothing in this package loads Numba."""
