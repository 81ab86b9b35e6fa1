"""Declares the fields for notification rules, and for what they have sent."""
