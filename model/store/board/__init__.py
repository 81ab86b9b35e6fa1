"""Statements on cards, their counts and the change log."""
