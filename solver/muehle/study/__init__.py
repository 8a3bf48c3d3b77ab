"""Aids for studying the game: reviews of games, opening trees, puzzles and plots."""
