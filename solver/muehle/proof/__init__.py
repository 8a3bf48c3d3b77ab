"""Verifying and proving tables. This package never imports the solver."""
