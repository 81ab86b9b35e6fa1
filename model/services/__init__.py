"""Each service loads from the store, calls a pure rule and saves the result."""
