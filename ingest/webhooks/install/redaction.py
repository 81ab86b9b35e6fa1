"""Takes a connection's secrets out of what a provider said."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, SecretStr


def secrets_of(settings: BaseModel) -> list[str]:
    """Return the secrets, longest first, since one may hold another."""
    values = (
        each.get_secret_value().strip() for _, each in settings if isinstance(each, SecretStr)
    )
    return sorted(filter(None, values), key=len, reverse=True)


def redacted(value: Any, secrets: Sequence[str]) -> Any:
    """Return a text, or parsed JSON, with no secret in it."""
    if isinstance(value, dict):
        return {name: redacted(each, secrets) for name, each in value.items()}
    if isinstance(value, list):
        return [redacted(each, secrets) for each in value]
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, "[secret]")
    return value
