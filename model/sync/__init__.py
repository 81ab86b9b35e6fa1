"""Holds the types and rules for keeping scopes in step with their providers."""
