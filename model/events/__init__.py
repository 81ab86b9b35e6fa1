"""Holds the types and rules of the lasting history: events, news and timelines."""
