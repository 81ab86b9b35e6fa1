"""Defines the viewer, who is whoever makes a request."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Viewer:
    # It is stable and unique within a tenant, so it can mark what the viewer owns or asked for.
    key: str
    # It signs comments and history. Two viewers may have the same name.
    name: str
    # These are identities and addresses in lower case, as cards hold them.
    accounts: frozenset[str]
    is_person: bool
