"""Reads the scope that a user's rule names."""

from contextlib import suppress

from api.context import Context
from model.board.status_rules import fold
from model.errors import Refused
from model.items.keys import Provider


def scope_name(
    context: Context, typed: str | None, provider: Provider | None, rule_number: int
) -> str | None:
    """Replace a pasted address by the name of its scope, and leave a name as it was typed."""
    for connector in context.connectors:
        if typed and provider in (None, connector.plugin.provider):
            with suppress(Refused):
                name = connector.plugin.parse_scope(typed, connector.settings)
                # GitLab takes `github.com/acme/web` for a path, so the others are asked too.
                if fold(name) != fold(typed):
                    return name
    if "://" in fold(typed):
        # The URL is not repeated, since it may hold a token.
        whose = context.dependencies.plugins[provider].title if provider else "provider"
        raise Refused(
            f"rule {rule_number}'s scope is a URL, but of no team, project or repository at a"
            f" connected {whose}; write the scope's name"
        )
    return typed
