"""Adds, enables, renames and removes scopes."""
