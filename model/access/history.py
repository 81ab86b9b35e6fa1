"""Says what the history keeps of a change: who made it and to what, but no secret or long text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, StrEnum
from typing import Any, Self

from model.access.people import SIGN_IN
from model.access.roles import Grant, Role
from model.text import storable

KEPT_FOR = timedelta(days=365)
LONGEST_TEXT = 200
MOST_IN_LIST = 10
DEEPEST = 4

_SECRET_NAME = re.compile(r"token|secret|password|credential", re.IGNORECASE)
# People write freely in these, so even a short one may hold what admins have no need to read.
_PROSE = frozenset({"body", "description", "instructions", "notes", "output", "text"})
# These are one of Laneway's own tokens, and the credentials in a pasted URL.
_SECRET_TEXT = re.compile(r"\blws?_[\w-]{20,}|(?<=://)[^/\s]+(?=@)")
_NAME = re.compile(r"[\w -]*")
_HIDDEN = "(hidden)"


class Outcome(StrEnum):
    """A change's outcome is unknown while it runs, and stays so if it is cut short or fails."""

    ACCEPTED = "ACCEPTED"
    REFUSED = "REFUSED"
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True, slots=True)
class Author:
    """`account` is an address or an account, which tells apart two authors of one name."""

    key: str
    name: str
    role: Role | None = None
    account: str | None = None

    @classmethod
    def of(cls, grant: Grant) -> Self:
        accounts = (each for each in grant.identities if not each.startswith(f"{SIGN_IN}:"))
        return cls(grant.key, grant.name, grant.role, min(accounts, default=None))


COMMAND_LINE = Author("cli", "An operator")


def summary_of(arguments: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """Return the arguments as JSON that is fit to keep. Those that are null are left out."""
    return {
        name: _summarised(name, value, depth)
        for name, value in arguments.items()
        if value is not None
    }


def without_secrets(text: str) -> str:
    return _SECRET_TEXT.sub(_HIDDEN, storable(text))


def _summarised(name: str, value: Any, depth: int) -> Any:
    if _SECRET_NAME.search(name) or depth > DEEPEST:
        return _HIDDEN
    match value:
        case Enum():
            return value.name
        case None | bool() | int() | float():
            return value
        case date():
            return value.isoformat()
        case Mapping():
            return summary_of(value, depth + 1)
        case list() | tuple():
            kept = [_summarised(name, each, depth + 1) for each in value[:MOST_IN_LIST]]
            return kept + [f"({len(value) - len(kept):,} more)"] * (len(value) > len(kept))
    if len(text := str(value)) > LONGEST_TEXT or name in _PROSE:
        return f"({len(text):,} character{'s' * (len(text) != 1)})"
    # A destination is named by a word. Its address, if someone pastes that, is a secret.
    return _HIDDEN if name == "destination" and not _NAME.fullmatch(text) else without_secrets(text)
