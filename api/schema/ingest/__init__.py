"""Declares the fields for connections, scopes and pipelines."""
