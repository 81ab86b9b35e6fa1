"""Holds the types and rules for agents' pull requests, and for the feedback on them."""
