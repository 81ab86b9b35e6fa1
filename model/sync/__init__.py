"""Types and rules for keeping scopes in step with their providers."""
