"""Stage 2: each entry's best move out of its unit."""
