"""Playing against the tables: the perfect player and weaker ones, judging moves, training, and the engine."""
