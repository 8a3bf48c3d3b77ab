"""For players: reviews, opponents, training, openings, puzzles and plots."""
