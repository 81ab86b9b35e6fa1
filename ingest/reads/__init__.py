"""Reads named items from a provider: those in the queue, and those that a person asks for."""
