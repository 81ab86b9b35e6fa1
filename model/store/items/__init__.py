"""Stores items, their keys, their links and their search words."""
