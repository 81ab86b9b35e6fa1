"""Names Gitea's users."""

from ingest.transport.json_fields import Json, text_at
from model.items.item import Person


def people(users: list[Json]) -> tuple[Person, ...]:
    found = {
        Person(text_at(user, "full_name") or login, f"gitea:{login.lower()}", _email(user))
        for user in users
        if (login := text_at(user, "login"))
    }
    return tuple(sorted(found, key=lambda person: person.identity))


def _email(user: Json) -> str | None:
    """Return the address, unless it is the placeholder that Gitea gives for a hidden one."""
    email = text_at(user, "email")
    return email if email and "@noreply." not in email else None
