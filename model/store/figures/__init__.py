"""Statements that keep each item's figures, and add them up."""
