"""Exports the answers of queries as CSV."""
