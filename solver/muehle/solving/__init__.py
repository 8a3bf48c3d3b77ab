"""Solving tables: `solve` has `planning` make a plan of units, and `running` pass each unit to a solver."""
