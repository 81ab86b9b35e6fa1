"""Registers the providers: each is one folder and one entry here."""

from typing import Any

from ingest.plugin import Plugin
from ingest.providers import gitea, github, gitlab, jira, linear
from model.items.keys import Provider

PLUGINS: dict[Provider, Plugin[Any]] = {
    plugin.provider: plugin
    for plugin in (linear.PLUGIN, github.PLUGIN, gitlab.PLUGIN, gitea.PLUGIN, jira.PLUGIN)
}
