"""Stores agents' pull requests, and the feedback on their work."""
