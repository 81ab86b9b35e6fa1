"""Stores scopes, and the sweeps and walks that read them."""
