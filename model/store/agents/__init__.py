"""Stores jobs, attempts and ticket snapshots."""
