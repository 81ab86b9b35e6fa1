"""Holds the types and rules that put each item's card in a lane."""
