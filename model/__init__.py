"""Holds Laneway's types, its rules and their storage."""
