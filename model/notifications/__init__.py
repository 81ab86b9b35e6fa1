"""Holds the types and rules of notifications: what is told, when, and in which words."""
