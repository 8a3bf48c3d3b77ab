"""Verifying and proving tables. It never imports the solver."""
