"""Builds the destinations of notifications: two from variables, and those of `[[destinations]]`."""

import base64
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from yarl import URL

from ingest.notifications.destination import Destination
from ingest.notifications.signed_webhook import SignedWebhook
from ingest.notifications.slack import Slack
from laneway.loader import Given
from laneway.secret_variables import NOTIFY_SLACK_URL, NOTIFY_WEBHOOK_SECRET, NOTIFY_WEBHOOK_URL
from laneway.settings.connections import secret_in
from laneway.settings.fields import Settings
from laneway.values import checked_name, lowered
from model.errors import Refused
from model.store.access.tenants import BOOTSTRAP

_KEYS = {
    "slack": ("type", "name", "tenant", "url_env"),
    "webhook": ("type", "name", "tenant", "url_env", "secret_env"),
}
_SHORTEST_KEY = 24
_HOW_TO_MAKE_A_SECRET = 'make one with: echo "whsec_$(openssl rand -base64 32)"'


def destinations_of(settings: Settings) -> list[Destination]:
    """Return every configured destination, or raise `Refused`. No message quotes a secret."""
    listed = settings.given.get("destinations", Given([], ""))
    found = _defaults(settings.environment) + [
        _named(table, f"{listed.source}, number {number}", settings.environment)
        for number, table in enumerate(listed.value, 1)
    ]
    names = [(each.tenant, each.name) for each in found]
    for tenant, name in names:
        if names.count((tenant, name)) > 1:
            raise Refused(f"two destinations are named {name!r}; rename one")
    return found


def _defaults(environment: Mapping[str, str]) -> list[Destination]:
    found: list[Destination] = []
    if slack := environment.get(NOTIFY_SLACK_URL):
        found.append(Slack(name="slack", tenant=BOOTSTRAP, url=_url(slack, NOTIFY_SLACK_URL)))
    if webhook := environment.get(NOTIFY_WEBHOOK_URL):
        url = _url(webhook, NOTIFY_WEBHOOK_URL)
        key = _key(environment.get(NOTIFY_WEBHOOK_SECRET, ""), NOTIFY_WEBHOOK_SECRET)
        found.append(SignedWebhook(name="webhook", tenant=BOOTSTRAP, url=url, key=key))
    return found


def _named(table: Mapping[str, Any], place: str, environment: Mapping[str, str]) -> Destination:
    if not (keys := _KEYS.get(type := lowered(str(table.get("type", ""))))):
        raise Refused(f"{place}: set type to one of {', '.join(_KEYS)}")
    for key in table:
        if f"{key}_env" in keys:
            raise Refused(f"{place}: {key} is a secret; name its variable in {key}_env instead")
        if key not in keys:
            raise Refused(f"{place}: {key[:100]} is not one of its keys, {', '.join(keys)}")

    def secret(key: str) -> tuple[str, str]:
        if key not in table:
            raise Refused(f"{place}: set {key} to the name of a variable")
        variable = str(table[key]).strip()
        return secret_in(environment, variable, f"{place}: {key}"), variable

    name = checked_name(table.get("name", type))
    tenant, url = checked_name(table.get("tenant", BOOTSTRAP)), _url(*secret("url_env"))
    if type == "slack":
        return Slack(name=name, tenant=tenant, url=url)
    return SignedWebhook(name=name, tenant=tenant, url=url, key=_key(*secret("secret_env")))


def _url(text: str, variable: str) -> URL:
    with suppress(ValueError):
        url = URL(text)
        if url.scheme in ("http", "https") and url.host and len(text.split()) == 1:
            return url
    raise Refused(f"{variable} must be a whole address, beginning with https://")


def _key(text: str, variable: str) -> bytes:
    """The library would take any text for a key, and silently skip what is not base64."""
    encoded = text.removeprefix("whsec_")
    with suppress(ValueError):
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if len(key) >= _SHORTEST_KEY:
            return key
    raise Refused(
        f"{variable} must be whsec_ and at least {_SHORTEST_KEY} bytes in base64;"
        f" {_HOW_TO_MAKE_A_SECRET}"
    )
