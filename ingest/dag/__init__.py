"""Checks and runs a graph of batch functions. It knows nothing of issues."""
