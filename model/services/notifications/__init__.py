"""Edits notification rules, and collects their notices."""
