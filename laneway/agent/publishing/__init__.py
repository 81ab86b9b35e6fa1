"""Pushes a ticket's branch with the runner's own credential, which no command ever holds."""
