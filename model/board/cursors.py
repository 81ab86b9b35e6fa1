"""Encodes and decodes the cursors by which a client pages through cards."""

import base64
from datetime import UTC, datetime
from uuid import UUID

from model.errors import Refused
from model.items.item import Priority


def cursor_at(position: str) -> str:
    """Encode a card's weight, time and id, which `position` holds with spaces between them."""
    return base64.urlsafe_b64encode(position.encode()).decode()


def position_of(cursor: str) -> tuple[int, datetime, UUID]:
    try:
        weight, moment, id = base64.urlsafe_b64decode(cursor).decode().split(" ")
        if int(weight) not in range(len(Priority)):
            raise ValueError(weight)
        return int(weight), datetime.fromisoformat(moment).astimezone(UTC), UUID(id)
    except (ValueError, OverflowError):
        raise Refused("`after` is not a cursor; give a page's `endCursor`") from None
