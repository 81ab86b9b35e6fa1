"""Defines links between items, and which of several counts."""

from dataclasses import dataclass
from enum import StrEnum

from model.items.keys import Reference


class Relation(StrEnum):
    """Within one origin, an earlier member wins."""

    BLOCKED_BY = "BLOCKED_BY"
    BLOCKS = "BLOCKS"
    CLOSES = "CLOSES"
    DUPLICATES = "DUPLICATES"
    RELATES = "RELATES"


class Origin(StrEnum):
    """The members are in falling order of authority."""

    EXPLICIT = "EXPLICIT"
    NATIVE = "NATIVE"
    ATTACHMENT = "ATTACHMENT"
    LINKBACK = "LINKBACK"
    TEXT = "TEXT"
    BRANCH = "BRANCH"


@dataclass(frozen=True, slots=True, order=True)
class StatedLink:
    """One item's content states this link to `other`.

    It runs from that item to `other`, unless it is `inbound`: an issue's attachment names the
    pull request that is the link's source.

    In a branch an underscore may end a word or be part of a key, so `biz_pay-2` states both
    BIZ_PAY-2 and PAY-2. A link counts only if none of its `longer_prefixes` is a scope's.
    """

    other: Reference
    relation: Relation
    origin: Origin
    inbound: bool = False
    longer_prefixes: tuple[str, ...] = ()

    @property
    def rank(self) -> int:
        """Of the links between two items, the one with the lowest rank counts."""
        return list(Origin).index(self.origin) * 10 + list(Relation).index(self.relation)
