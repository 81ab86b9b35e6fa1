"""Confines a command with bubblewrap, behind a filtering proxy.

`supervisor` and what it imports run in a process of their own for each command. They use only the
standard library, so that the command starts quickly.
"""
