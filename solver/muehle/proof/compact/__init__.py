"""Checking compact tables."""
