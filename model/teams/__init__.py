"""Holds the types and rules for the catalog of teams, and for giving each item a team."""
