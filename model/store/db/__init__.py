"""Connections, transactions, notifications and the tenant's lock."""
