"""Stores events, and what they have told of each item."""
