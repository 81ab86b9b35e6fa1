"""Decides who gets in by signing in, and with which role."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from model.access.roles import Role
from model.text import storable

GROUP = "group:"
LONGEST_NAME = 100

_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)+|localhost")
_ADDRESS = re.compile(r"[^\s@:*\x00-\x1f]{1,200}@[\w.-]{1,253}")


@dataclass(frozen=True, slots=True)
class Claims:
    """This is what the issuer says of a person. `email` is set only if the issuer verified it."""

    subject: str
    name: str
    email: str | None
    groups: frozenset[str]


@dataclass(frozen=True, slots=True)
class Admission:
    """Each entry of `members` and `admins` is as `parse_entry` returns it."""

    issuer: str
    members: frozenset[str]
    admins: frozenset[str]
    session_lifetime: timedelta

    @property
    def names_groups(self) -> bool:
        return any(entry.startswith(GROUP) for entry in self.members | self.admins)

    def role_of(self, email: str | None, groups: frozenset[str]) -> Role | None:
        matched = {GROUP + group for group in groups}
        if email:
            matched |= {email, f"@{email.partition('@')[2]}"}
        if matched & self.admins:
            return Role.ADMIN
        return Role.MEMBER if matched & self.members else None


def parse_entry(given: str) -> str:
    """Return `@DOMAIN`, an address or `group:NAME` in lower case, or raise `ValueError`."""
    text = given.strip().lower()
    kind, _, group = text.partition(":")
    if f"{kind.strip()}:" == GROUP and group.strip():
        return GROUP + group.strip()
    if _DOMAIN.fullmatch(domain := text.removeprefix("*@").removeprefix("@")):
        return f"@{domain}"
    if _ADDRESS.fullmatch(text):
        return text
    raise ValueError(
        f"{given.strip()[:100]!r} is no domain, address or group; write example.com,"
        " dana@example.com or group:NAME"
    )


def claims_from(given: Mapping[str, Any], groups_claim: str) -> Claims:
    """Read the claims of a validated ID token. One of the wrong type counts as missing."""
    # Amazon Cognito sends this boolean as a string.
    is_verified = given.get("email_verified") is True or given.get("email_verified") == "true"
    email = _lowered(given.get("email")) if is_verified else None
    email = email if email and _ADDRESS.fullmatch(email) else None
    listed = given.get(groups_claim)
    groups = map(_lowered, listed if isinstance(listed, list) else [listed])
    subject = storable(str(given["sub"]))
    names = map(_one_line, (given.get("name"), given.get("preferred_username"), email, subject))
    return Claims(
        subject, next(filter(None, names), "Someone"), email, frozenset(filter(None, groups))
    )


def why_not_admitted(claims: Claims) -> str:
    who = claims.email or f"{claims.name}, with no verified address"
    return f"You signed in as {who}, and this board does not admit you. Ask whoever runs it."


def _lowered(claim: Any) -> str | None:
    # The Kelvin sign's lower case is a plain k, which would make one person's address another's.
    is_safe = isinstance(claim, str) and "\N{KELVIN SIGN}" not in claim
    return storable(claim).lower() if is_safe else None


def _one_line(claim: Any) -> str:
    words = claim.split() if isinstance(claim, str) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:LONGEST_NAME].strip()
