"""Stores the catalog of teams and items' attributions."""
