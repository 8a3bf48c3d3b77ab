"""Counting the positions that play can reach: with the compact solver's sets, or on other boards by a plain search."""
