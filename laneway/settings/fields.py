"""Declares every setting, with its default."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr
from yarl import URL

from ingest.policy import Policy
from laneway.data_dir import default_data_dir
from laneway.loader import Given
from laneway.settings.agents import AgentSettings
from laneway.settings.oidc import SignInSettings
from laneway.values import Duration, Entries, Lowered, Place


def _hosts(given: tuple[str, ...]) -> tuple[str, ...]:
    with suppress(ValueError):
        hosts = [URL(each if "//" in each else f"//{each}").host or "" for each in given]
        if all(hosts):
            return tuple(hosts)
    raise ValueError("write host names, such as code.example.com")


class General(AgentSettings, SignInSettings):
    """These settings belong to no one provider. None leaves a default of `Policy` as it is."""

    host: str = Field("127.0.0.1", min_length=1)
    port: Annotated[int, BeforeValidator(str)] = Field(8420, ge=0, le=65535)
    public_url: HttpUrl | None = None
    role: Annotated[Literal["all", "api", "ingest"], Lowered] = "all"
    data_dir: Place = Field(default_factory=default_data_dir)
    database_url: SecretStr | None = None
    log_format: Annotated[Literal["text", "json"], Lowered] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lowered] = "info"

    done_for: Duration | None = None
    cold_start: Duration | None = None
    history: Duration | None = None
    sweep_interval: Duration | None = None
    audit_interval: Duration | None = None
    overlap: Duration | None = None
    key_rest: Duration | None = None
    notify_quiet: Duration | None = None
    notify_failing_after: Duration | None = None
    trusted_hosts: Annotated[Entries, AfterValidator(_hosts)] = ()

    @property
    def policy(self) -> Policy:
        """Build the policy, whose fields are set by the settings of the same names."""
        given = {each.name: getattr(self, each.name, None) for each in fields(Policy)}
        policy = Policy(**{name: value for name, value in given.items() if value is not None})
        return replace(policy, trusted_hosts=Policy().trusted_hosts.union(self.trusted_hosts))

    @property
    def outside_url(self) -> str | None:
        return str(self.public_url).rstrip("/") if self.public_url else None


@dataclass(frozen=True)
class Settings:
    """`given` also holds the providers' settings, which each one's `ConnectionSettings` checks."""

    general: General
    given: Mapping[str, Given]
    environment: Mapping[str, str]
