"""Stage 1: what a move is worth where it arrives, with and without a capture."""
