"""Holds the types and rules for agents and their jobs."""
