"""Text in and out: positions, moves, game records and diagrams."""
