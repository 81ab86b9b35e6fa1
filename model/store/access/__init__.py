"""Stores tenants and their tokens."""
