"""Statements on the catalog of teams and on attributions."""
