"""Types and rules for issues and pull requests, as their providers show them."""
