"""Defines the record of what webhooks, sweeps and audits did."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Feed(StrEnum):
    WEBHOOK = "WEBHOOK"
    SWEEP = "SWEEP"
    AUDIT = "AUDIT"


class DeliveryResult(StrEnum):
    QUEUED = "QUEUED"
    IGNORED = "IGNORED"
    BAD_SIGNATURE = "BAD_SIGNATURE"
    NO_SECRET = "NO_SECRET"
    MALFORMED = "MALFORMED"
    TOO_LARGE = "TOO_LARGE"


@dataclass(frozen=True, slots=True)
class Step:
    node: str
    items_in: int
    items_out: int
    milliseconds: float
    error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    pipeline: str
    feed: Feed
    repo: str | None
    started_at: datetime
    error: str | None
    steps: tuple[Step, ...]
    keys: tuple[str, ...]
