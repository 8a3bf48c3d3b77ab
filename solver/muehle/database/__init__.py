"""Reading values from the tables: for one position, its moves, or arrays. This package never imports the solver."""
