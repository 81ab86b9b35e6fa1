"""Holds the types and rules for deliveries and for the hooks that send them."""
