"""Statements on scopes, and on the sweeps and walks that read them."""
