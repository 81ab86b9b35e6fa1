"""Sends every request that goes to a provider."""
