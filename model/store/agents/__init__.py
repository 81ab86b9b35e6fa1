"""Stores jobs, attempts, ticket snapshots and the outbox."""
