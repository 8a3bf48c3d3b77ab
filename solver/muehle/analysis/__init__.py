"""Using the tables: probing, ranking moves, annotating games, sampling and verifying. It never imports the solver."""
