"""The solver: kernels, the plan of units, and the runners that work through it."""
