"""Stores cards, their counts and the change log."""
