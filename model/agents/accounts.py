"""Spells the accounts of agents and requesters, and says which provider each is at.

An account is a `Person.identity` in lower case. Linear's have no prefix, and may be an email.
"""

import re
from collections.abc import Iterable
from uuid import UUID

from model.items.item import Person
from model.items.keys import Provider

_UNPREFIXED = Provider.LINEAR
_PREFIXES = {provider.lower(): provider for provider in Provider}


_NAME = re.compile(r"[^\s/\\?#,]{1,200}")
_EMAIL = re.compile(r"[^@\s:]+@[^@\s]+")


def parse_account(given: str) -> str:
    """Parse what a person typed, or raise `ValueError`."""
    text = spelled(given.strip())
    prefix, _, name = text.partition(":")
    if prefix in _PREFIXES and _NAME.fullmatch(name := name.strip().removeprefix("@")):
        return f"{prefix}:{name}"
    try:
        return text if _EMAIL.fullmatch(text) else str(UUID(text))
    except ValueError:
        raise ValueError(
            f"{given.strip()[:100]!r} is neither an email nor a Linear user's id, nor an account"
            " such as github:ryo, gitlab:ryo, gitea:ryo or jira:accountid:ID"
        ) from None


def provider_of(account: str) -> Provider:
    return _PREFIXES.get(account.partition(":")[0], _UNPREFIXED)


def form_at(provider: Provider) -> str:
    return "an email or a user's id" if provider is _UNPREFIXED else f"{provider.lower()}:USER"


def spelled(identity: str) -> str:
    return identity.lower().removeprefix(f"{_UNPREFIXED.lower()}:")


def accounts_of(people: Iterable[Person]) -> frozenset[str]:
    accounts = set()
    for person in people:
        accounts.add(account := spelled(person.identity))
        if person.email and provider_of(account) is _UNPREFIXED:
            accounts.add(person.email.lower())
    return frozenset(accounts)


def identity_of(account: str) -> str:
    """Return the account as cards hold it. This undoes `spelled`."""
    is_bare_id = ":" not in account and "@" not in account
    return f"{_UNPREFIXED.lower()}:{account}" if is_bare_id else account


def identity_at(provider: Provider, accounts: Iterable[str]) -> str | None:
    identities = sorted(map(identity_of, accounts))
    return next((each for each in identities if each.startswith(f"{provider.lower()}:")), None)
