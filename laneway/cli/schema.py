"""Implements `laneway schema`."""

from api.schema import schema as served


def schema() -> None:
    """Print the GraphQL schema."""
    print(served.as_str())
