"""Declares the fields for teams."""
