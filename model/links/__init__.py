"""Types and rules for the links between items."""
