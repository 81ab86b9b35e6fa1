"""Finds what no webhook told of: sweeps, cold starts, backfills and audits."""
