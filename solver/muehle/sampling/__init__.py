"""Drawing positions from the tables."""
