"""Imports and edits the catalog of teams, and attributes items to teams."""
