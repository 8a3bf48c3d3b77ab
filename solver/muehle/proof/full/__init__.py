"""Checking full tables."""
