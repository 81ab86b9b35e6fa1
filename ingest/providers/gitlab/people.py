"""Names GitLab's users."""

from ingest.transport.json_fields import Json, text_at
from model.items.item import Person


def people(users: list[Json]) -> tuple[Person, ...]:
    found = {
        Person(
            text_at(user, "name") or username,
            f"gitlab:{username.lower()}",
            text_at(user, "email") or text_at(user, "public_email"),
        )
        for user in users
        if (username := text_at(user, "username"))
    }
    return tuple(sorted(found, key=lambda person: person.identity))
