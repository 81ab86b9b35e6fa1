"""Holds the nodes that every provider shares, and runs batches through them."""
