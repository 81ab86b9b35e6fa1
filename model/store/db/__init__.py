"""Provides connections, transactions, notifications and the tenant's lock."""
