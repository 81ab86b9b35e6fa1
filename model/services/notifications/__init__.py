"""Edits notification rules, collects their notices and loads what is to be sent."""
