"""The fields for connections, scopes and pipelines."""
