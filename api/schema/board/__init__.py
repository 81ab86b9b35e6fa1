"""Declares the fields for issues, pull requests and their board."""
