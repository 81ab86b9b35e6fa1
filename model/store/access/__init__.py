"""Statements on tenants and their tokens."""
