"""Holds the types and rules for the links between items."""
