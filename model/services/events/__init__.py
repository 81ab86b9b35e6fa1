"""Writes the lasting history."""
