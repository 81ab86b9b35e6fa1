"""Starts processes under a guard, and captures and masks their output."""
