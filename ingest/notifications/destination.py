"""Defines a destination: an address that the operator has set, and the form that it takes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from yarl import URL

from model.notifications.message import Notification
from model.notifications.rule import DestinationType


@dataclass(frozen=True, slots=True)
class Request:
    """Its body is JSON."""

    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Destination(ABC):
    """All of `url` is a secret, since some services have their key in the host's name."""

    type: ClassVar[DestinationType]
    # Its receiver can tell a repeat, so a message whose reply was lost is sent again.
    is_deduplicated: ClassVar[bool]

    name: str
    tenant: str
    url: URL = field(repr=False)

    @abstractmethod
    def request(self, notification: Notification, board_url: str | None) -> Request: ...
