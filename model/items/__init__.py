"""Holds the types and rules for issues and pull requests, as their providers show them."""
