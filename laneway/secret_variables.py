"""The variables that hold providers' secrets."""

from ingest.providers import PLUGINS


def secret_variables() -> list[str]:
    return [variable for plugin in PLUGINS.values() for variable in plugin.secret_variables]
