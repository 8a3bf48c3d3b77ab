"""Units, the plan and its estimates, for any solver. None of it loads Numba."""
