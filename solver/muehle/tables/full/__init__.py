"""Full tables, which hold the plies to the end for every position: their index, codes and files."""
