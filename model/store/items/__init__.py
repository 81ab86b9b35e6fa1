"""Statements on items, their keys, their links and their search words."""
