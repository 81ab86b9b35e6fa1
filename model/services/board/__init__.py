"""Resolves cards, and applies people's edits to the board."""
