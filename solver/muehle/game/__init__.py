"""Boards, variants, positions and legal moves, in plain Python."""
