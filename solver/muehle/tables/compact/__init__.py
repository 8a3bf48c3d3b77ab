"""Compact tables, which hold the lost positions and their quiet plies: their index, encoding and files."""
