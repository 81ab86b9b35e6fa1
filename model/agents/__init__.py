"""Types and rules for agents and their jobs."""
