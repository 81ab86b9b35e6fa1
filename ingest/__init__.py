"""Carries data from the providers to the mirror."""
