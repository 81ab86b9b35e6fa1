"""A provider registers a plugin, which is all that the rest of Laneway knows of it."""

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
from model.items.item import Stage, Status
from model.items.keys import Provider, Sigil
from model.items.references import UrlShape
from model.webhooks.delivery import ParsedDelivery

_VARIABLE = re.compile(r"\b[A-Z]+_[A-Z_]+\b")


class ConnectionSettings(BaseModel):
    """Each provider extends this with the settings of one connection.

    A `SecretStr` field `api_key` of Linear's is read from `LINEAR_API_KEY`. Any other field,
    `api_url`, is the setting `linear_api_url`, and so `LANEWAY_LINEAR_API_URL`.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True
    )

    webhook_secret: SecretStr | None = None
    import_teams: bool = True
    # Without this, only agents write, and only to their own tickets.
    write: bool = False

    # This maps the provider's usual variables to their names in a `[[connections]]` table.
    _own_names: Mapping[str, str] = PrivateAttr({})

    def with_own_names(self, names: Mapping[str, str]) -> Self:
        named = self.model_copy()
        named._own_names = names
        return named

    def in_own_names(self, message: str) -> str:
        """Replace the provider's usual variable names in a message with this connection's own."""
        return _VARIABLE.sub(lambda usual: self._own_names.get(usual[0], usual[0]), message)

    @property
    @abstractmethod
    def item_host(self) -> str:
        """Return the host in its items' URLs: lower case, with no port."""

    @property
    def api_host(self) -> str:
        """Return the host that requests go to: that of `api_url` if it is set, else `item_host`."""
        api_url = getattr(self, "api_url", None)
        return str(api_url.host if api_url else self.item_host).strip("[]")

    @property
    def ports(self) -> set[int]:
        """Return the ports of the addresses that it was given."""
        urls = (getattr(self, name, None) for name in ("url", "api_url"))
        return {url.port for url in urls if url}

    @property
    def item_root(self) -> str:
        """Return the path, such as `/gitlab`, that precedes a repository's in its items' URLs."""
        return ""

    @property
    @abstractmethod
    def missing(self) -> str | None:
        """Return what must be set before this connection can be used, or None if nothing must."""


S = TypeVar("S", bound=ConnectionSettings)


@dataclass(frozen=True, slots=True)
class Question:
    """`laneway init` asks this, for one field of the settings."""

    field: str
    text: str
    # The answer is then the path of a file that holds the value.
    from_file: bool = False


@dataclass(frozen=True, slots=True)
class CredentialKind:
    """This is one way to sign in to a provider. `description` names the access that it needs."""

    description: str
    questions: tuple[Question, ...]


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
    # These describe its items' URLs, so that they can be pasted and linked.
    url_shapes: tuple[UrlShape, ...]
    # Given an item's URL and a relative link in its body, it returns where the link leads.
    resolve_link: Callable[[str, str], str] = urljoin
    # A provider that can tell backlog from live work leaves old backlog out of a cold start.
    leaves_out_backlog: bool = False
    # `Source.vanished` gets this many items at a time. One that lists whole scopes should get more.
    existence_check_size: int = 5000

    # This names those who may instruct an agent, as a sentence's subject.
    members: str = "someone with write access"
    # A forge has no statuses, so labels stand in for them.
    has_statuses: bool = False
    # It returns the stage that an issue would be at, given one of the statuses of its writer.
    stage_of: Callable[[Status], Stage] = lambda _: Stage.UNKNOWN

    # This asks where the provider is, unless it has only one address.
    site_question: Question | None = None
    # The most usual kind comes first.
    credential_kinds: tuple[CredentialKind, ...]

    # These give the setting that lists scopes, what a scope is called, and a valid entry.
    scope_setting: str
    scope_noun: str
    scope_example: str
    # It turns a typed or pasted entry into a scope's name or `owner/*`, or raises `Refused`.
    parse_scope: Callable[[str, S], str]
    # It returns the workspace that a pasted entry names, which only the provider can check.
    workspace_in: Callable[[str], str | None] = lambda _: None

    # It takes the secret, case-insensitive headers, raw body and time; it may raise
    # `BadSignature`.
    verify: Callable[[str, Mapping[str, str], bytes, datetime], None]
    # It takes the settings, headers and raw body, and may raise `Malformed`.
    parse: Callable[[S, Mapping[str, str], bytes], ParsedDelivery]
    # It lists, creates and mends the hooks, for `laneway webhooks install`.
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
