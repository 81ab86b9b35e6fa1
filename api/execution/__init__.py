"""This package runs GraphQL operations: limits first, then as little work as will do."""
