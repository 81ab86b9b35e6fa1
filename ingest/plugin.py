"""What a provider registers: all that the rest of Laneway knows of it."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Self, TypeVar
from urllib.parse import urljoin

from pydantic import BaseModel, ConfigDict, PrivateAttr, SecretStr

from ingest.dag.pipeline import Pipeline
from ingest.source import Source
from ingest.transport.http import HttpContext
from ingest.webhooks.install.hook_api import HookApi
from model.items.keys import Provider, Sigil
from model.items.references import UrlShape
from model.webhooks.delivery import ParsedDelivery

_VARIABLE = re.compile(r"\b[A-Z]+_[A-Z_]+\b")


class ConnectionSettings(BaseModel):
    """One connection's settings.

    A `SecretStr` field `api_key` of Linear's is read from `LINEAR_API_KEY`. Any other field,
    `api_url`, is the setting `linear_api_url`, and so `LANEWAY_LINEAR_API_URL`.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True
    )

    webhook_secret: SecretStr | None = None
    import_teams: bool = True

    # What a connection from the file calls each of its provider's usual variables.
    _own_names: Mapping[str, str] = PrivateAttr({})

    def with_own_names(self, names: Mapping[str, str]) -> Self:
        named = self.model_copy()
        named._own_names = names
        return named

    def in_own_names(self, message: str) -> str:
        """Make a message that names the usual variables name this connection's."""
        return _VARIABLE.sub(lambda usual: self._own_names.get(usual[0], usual[0]), message)

    @property
    @abstractmethod
    def item_host(self) -> str:
        """The host in its items' URLs: lower case, with no port."""

    @property
    def api_host(self) -> str:
        """Where requests go: the host of the setting `api_url` if it has one, else its items'."""
        api_url = getattr(self, "api_url", None)
        return str(api_url.host if api_url else self.item_host).strip("[]")

    @property
    def item_root(self) -> str:
        """The path, such as `/gitlab`, that comes before a repository's in its items' URLs."""
        return ""

    @property
    @abstractmethod
    def missing(self) -> str | None:
        """What must be set before this account can be used, or None if it is complete."""


S = TypeVar("S", bound=ConnectionSettings)


@dataclass(frozen=True, kw_only=True)
class Plugin(Generic[S]):
    provider: Provider
    title: str
    settings_type: type[S]
    connect: Callable[[S, HttpContext], Source]
    pipeline: Pipeline
    # Raise it when the queries read more: rows read with a lower one are read again.
    query_version: int
    sigils: frozenset[Sigil]
    # How its items' URLs look, so that they can be pasted and linked.
    url_shapes: tuple[UrlShape, ...]
    # (an item's URL, a relative link in its body), to where the link leads at the provider.
    resolve_link: Callable[[str, str], str] = urljoin
    # Whether it can tell backlog from live work, and so leaves old backlog out of a cold start.
    leaves_out_backlog: bool = False

    # The setting that lists scopes, what one is called, and a good entry.
    scope_setting: str
    scope_noun: str
    scope_example: str
    # An entry as typed or pasted, to a scope's name or `owner/*`. Raises `Refused`.
    parse_scope: Callable[[str, S], str]
    # The workspace that a pasted entry names, where only the provider can tell whose that is.
    workspace_in: Callable[[str], str | None] = lambda _: None

    # (secret, case-insensitive headers, raw body, now). Raises `BadSignature`.
    verify: Callable[[str, Mapping[str, str], bytes, datetime], None]
    # (account, headers, raw body). Raises `Malformed`.
    parse: Callable[[S, Mapping[str, str], bytes], ParsedDelivery]
    # Lists, creates and mends the hooks, for `laneway webhooks install`.
    hooks: Callable[[S, HttpContext], HookApi]
    webhook_events: tuple[str, ...]

    @property
    def secret_fields(self) -> list[str]:
        declared = self.settings_type.model_fields.items()
        return [name for name, field in declared if field.annotation == SecretStr | None]

    @property
    def secret_variables(self) -> list[str]:
        return list(map(self.variable, self.secret_fields))

    def variable(self, secret_field: str) -> str:
        return f"{self.provider}_{secret_field.upper()}"

    def secret_variable(self, settings: ConnectionSettings) -> str:
        """Say where that connection's webhook secret is set, or would be."""
        return settings.in_own_names(self.variable("webhook_secret"))

    @property
    def scope_flag(self) -> str:
        return f"--{self.scope_setting.replace('_', '-')}"
