"""Settings come from flags, then the environment, then `laneway.toml`."""

from laneway.settings.connections import connections_of
from laneway.settings.destinations import destinations_of
from laneway.settings.fields import Settings
from laneway.settings.sources import load

__all__ = ["Settings", "connections_of", "destinations_of", "load"]
