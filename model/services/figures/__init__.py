"""Transactions that keep the figures current."""
