"""Decides who a request is from."""
