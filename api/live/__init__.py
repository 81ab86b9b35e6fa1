"""Follows the change log, and tells subscribers what changed."""
