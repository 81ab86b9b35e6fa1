"""Types and rules that say who may do what."""
