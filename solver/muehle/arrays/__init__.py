"""Whole arrays of positions, in compiled code and without tables: their moves, actions and symmetric images."""
