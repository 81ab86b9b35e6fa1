"""A reply is plain data, so that the rules that read it need no network."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from model.text import load_json_quickly


@dataclass(frozen=True)
class Reply:
    """`date_before` is the date of the last reply that had come when this request was sent."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    date_before: datetime | None = None

    @cached_property
    def json(self) -> Any:
        """Return the parsed body, or None where it is not JSON."""
        try:
            return load_json_quickly(self.body)
        except ValueError:
            return None

    @cached_property
    def date(self) -> datetime:
        """Return the reply's time by the provider's clock, or by ours if it does not say."""
        try:
            return parsedate_to_datetime(self.headers["Date"]).replace(tzinfo=UTC)
        except (KeyError, ValueError):
            return datetime.now(UTC)

    @property
    def as_of(self) -> datetime:
        """Return a time before which it shows every change. Its own date is stamped too late."""
        return min(self.date, self.date_before or self.date)

    def number(self, header: str) -> int | None:
        try:
            return int(float(self.headers[header]))
        except (KeyError, ValueError, OverflowError):
            return None
