"""The private PostgreSQL that Laneway runs when it is given no database."""

from laneway.cluster.lifecycle import private_cluster

__all__ = ["private_cluster"]
