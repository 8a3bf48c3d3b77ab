"""Asking the tables: values, ranked moves and arrays. It never imports the solver."""
