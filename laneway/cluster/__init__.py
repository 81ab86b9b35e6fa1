"""Runs a private PostgreSQL when Laneway is given no database."""

from laneway.cluster.lifecycle import private_cluster

__all__ = ["private_cluster"]
