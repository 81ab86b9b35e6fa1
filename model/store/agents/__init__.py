"""Statements on jobs, attempts, ticket snapshots and the outbox."""
